// What a launch is made of.
#pragma once

#include "context/arguments.hpp"
#include "context/program_cache.hpp"
#include "context/schedule.hpp"

namespace clfilter::detail {

struct ScheduledProgram {
  Schedule schedule;
  std::shared_ptr<BuiltProgram> program;
};

/// The groups of a launch.
struct Grid {
  std::size_t across;
  std::size_t down;
  double work;  ///< multiply-adds, or their like, for one slice
  /// For groups that each need a slot of scratch memory: the most that a launch may have.
  std::size_t slots = SIZE_MAX;

  std::size_t depth = 1;
  std::size_t frames = 1;

  /// The same groups for each slice of an image.
  Grid through(const Shape& shape) const { return {across, down, work, slots, shape.depth, shape.frames}; }
  std::size_t groups() const { return across * down * depth * frames; }

  /// Covers a plane, with `work` for each sample.
  static Grid over(const Plane& plane, const Schedule& schedule, double work);
};

struct Launch {
  ScheduledProgram program;
  Grid grid;
  Arguments arguments;
};

}  // namespace clfilter::detail
