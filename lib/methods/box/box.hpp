// What a CPU's two methods for boxes have in common (cl/box/box.cl).
#pragma once

#include "methods/common/cpu_strips.hpp"
#include "methods/fold/source.hpp"

namespace clfilter::detail {

/// How an image is cut up, and the scratch memory of each work-item.
struct BoxLayout {
  std::size_t slot_bytes(SampleType real) const { return size_of(real) * line_pitch * slot_lines; }
  Reason does_not_fit(const Target& target, SampleType real) const {
    return target.can_spare(slot_bytes(real)) ? Reason{}
                                              : Reason{"there is no memory to spare for its lines"};
  }

  CpuStrips strips;
  int line_pitch;
  int slot_lines;
};

/// The files that both start with.
ProgramSource box_source(const SumJob& job);
void launch_box(Lowering& lowering, const SumJob& job, const ScheduledProgram& program,
                const BoxLayout& layout);

}  // namespace clfilter::detail
