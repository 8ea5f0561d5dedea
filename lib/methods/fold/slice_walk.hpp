// What the programs share in which a group walks along Z.
#pragma once

#include "methods/fold/source.hpp"

namespace clfilter::detail {

Reason cannot_walk_through_slices(const Plane& in);

/// The sources that such programs share, and the samples of a tile in local memory.
struct SliceWalk {
  SliceWalk(const Target& target, const Fold& fold, const Schedule& schedule, const Plane& in,
            const Plane& out);

  ProgramSource source;
  std::size_t rows;
  std::size_t samples;
};
/// `grid` has the groups of one slice, and `halo` is the slices that a walk reads beyond those that it
/// writes.
void launch_slice_walk(Lowering& lowering, const ScheduledProgram& program, const Fold& fold, Grid grid,
                       std::size_t halo, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
