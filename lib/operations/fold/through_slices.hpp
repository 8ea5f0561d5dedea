// A GPU's schedule for small sums with a depth (cl/fold/through_slices.cl).
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

/// Whether a program that walks along Z can take this input.
bool can_walk_through_slices(const Session& session, const Plane& in);
/// The sources that such programs share, and the samples of a tile in local memory.
struct SliceWalk {
  SliceWalk(const Session& session, const Fold& fold, const Schedule& schedule, const Plane& in,
            const Plane& out);

  ProgramSource source;
  std::size_t rows;
  std::size_t samples;
};
/// `grid` has the groups of one slice, and `halo` is the slices that a walk reads beyond those that it
/// writes.
void launch_slice_walk(Session& session, const ScheduledProgram& program, const Fold& fold, Grid grid,
                       std::size_t halo, const Plane& in, const Plane& out);

/// False if the fold or the device does not suit it.
bool try_through_slices(Session& session, const Fold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
