// A run as a folder that a driver's maker can replay without clfilter.
#pragma once

#include <clfilter/pipeline.hpp>

namespace clfilter {

/// Runs a pipeline once more on the context's device, and writes the programs as they were built, every
/// command with its data, `expected`, and a C program that replays the commands and compares. `folder` is
/// made, and must not hold anything yet.
void write_bundle(const std::filesystem::path& folder, const Context& context, const Pipeline& pipeline,
                  ConstView in, ConstView expected, const std::string& schedule = "");

}  // namespace clfilter
