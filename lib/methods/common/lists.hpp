// Programs that work on a list in a buffer, and not on an image.
#pragma once

#include "lowering/lowering.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {

/// For a program without vectors that is the same for flat images and volumes.
ScheduledProgram program_for_any_image(const Target& target, const ProgramSource& source,
                                       ScheduleRules Profile::*rules, SampleType real = SampleType::f32);

/// Launches such a program for `count` items, each of which takes `work`, as in Grid.
void launch_for_each(Lowering& lowering, const ProgramSource& source, std::size_t count, double work,
                     Arguments arguments);

/// A new buffer of 32-bit words that all have one value.
std::shared_ptr<Buffer> filled_words(Lowering& lowering, std::size_t count, std::uint32_t value);

}  // namespace clfilter::detail
