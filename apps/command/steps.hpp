// The steps of a command line, as a pipeline.
#pragma once

#include "command/commands.hpp"

namespace clfilter::apps {

/// The steps and their options, for the help.
std::vector<Option> step_options();

bool has_steps(const Arguments& arguments);
/// An option after a step belongs to that step. Before the first, it is the default for all that take it.
Pipeline read_steps(const Arguments& arguments);

/// "-" is standard input.
Image read_input(const std::string& name);
std::string path_of_input(const std::string& name);

}  // namespace clfilter::apps
