// The command line that filters images. The help, the man page and the shell's completion are made from this.
#pragma once

#include <clfilter/descriptors.hpp>

#include "common/arguments.hpp"

namespace clfilter::apps {

inline constexpr const char* chains_heading = "Chains of steps";
inline constexpr const char* step_options_heading =
    "Options of the step before them, or of all steps if they come first";

/// A parameter's help, with its values and its default.
std::string describe(const Parameter& parameter);

Option device_option();
Option series_option();
Option palette_option();
/// The steps, their options, and the options of the whole run.
Syntax filter_syntax();

}  // namespace clfilter::apps
