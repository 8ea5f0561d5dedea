// The steps of a command line, as a pipeline.
#pragma once

#include "command/commands.hpp"

namespace clfilter::apps {

/// How a command line asks for its images to be read.
struct Reading {
  explicit Reading(const Arguments& arguments);

  ReadOptions options;
  bool ignores_nodata;
};

bool has_steps(const Arguments& arguments);
/// An option after a step belongs to that step. Before the first, it is the default for all that take it.
Pipeline read_steps(const Arguments& arguments);

/// A step's options, as a command line gives them, in the library's form. `named` are the names of earlier
/// results.
Settings settings_of(const Operation& operation, const std::string& argument, std::span<const Given> options,
                     const Reading& reading, std::span<const std::string> named = {});

/// "-" is standard input.
std::string path_of_input(const std::string& name);
Image read_input(const std::string& name, const Reading& reading);
/// The paths of all that may be read: the inputs, and the values of options that take a file.
std::vector<std::string> files_read(const Arguments& arguments);

/// So that long work does not end at a mistyped name.
void require_folder_of(const std::filesystem::path& out);

}  // namespace clfilter::apps
