// The steps of a command line, as a pipeline.
#pragma once

#include "command/commands.hpp"

namespace clfilter::apps {

/// How a command line asks for its images to be read.
StepReading reading_of(const Arguments& arguments);

/// Puts the options of each --recipe after it, as if they had been typed there.
void add_recipes(Arguments& arguments);

bool has_steps(const Arguments& arguments);

/// Those of a command line, but for the options on missing samples, which go with the file.
std::vector<NamedStep> named_steps(const Arguments& arguments);
Pipeline read_steps(const Arguments& arguments);

/// "-" is standard input.
std::string path_of_input(const std::string& name);
Image read_input(const std::string& name, const StepReading& reading);

/// The paths of all that may be read: the inputs, and the values of options that take a file.
std::vector<std::string> files_read(const Arguments& arguments);

/// So that long work does not end at a mistyped name.
void require_folder_of(const std::filesystem::path& out);

/// Whether all files of the command line are inputs.
inline bool is_batch(const Arguments& arguments) {
  return arguments.has("--out-dir") || arguments.has("--tables-only");
}

}  // namespace clfilter::apps
