// What the programs that look at one sample at a time share.
#pragma once

#include "lowering/lowering.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {

/// For a program whose work-items each take one row of a block. IN_TYPE and OUT_TYPE are added to its
/// constants.
ScheduledProgram pointwise_program(const Target& target, SampleType real, ProgramSource source,
                                   std::span<const Plane> inputs, const Plane& out);
/// Launches such a program. Its arguments are the input, the output, and `numbers` as reals.
void launch_pointwise(Lowering& lowering, SampleType real, ProgramSource source, const Plane& in,
                      const Plane& out, std::initializer_list<double> numbers = {});
/// For a program that takes one sample or one pixel at a time even on a CPU.
ScheduledProgram scalar_program(const Target& target, SampleType real, const ProgramSource& source);

/// Likewise, with schedules of its own. On an output of one row, a group takes one row.
ScheduledProgram pixel_program(const Target& target, SampleType real, const ProgramSource& source,
                               ScheduleRules Profile::*rules, const Shape& out);

/// out = gain * in, in the output's type.
void convert(Lowering& lowering, SampleType real, const Plane& in, const Plane& out, double gain = 1);
inline void copy_plane(Lowering& lowering, const Plane& in, const Plane& out) {
  convert(lowering, lowering.carrier_of(in.shape.type), in, out);
}

}  // namespace clfilter::detail
