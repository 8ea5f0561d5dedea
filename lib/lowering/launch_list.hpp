// What a plan is lowered to: a list of launches, with the memory that they take.
#pragma once

#include <clfilter/explanation.hpp>

#include <functional>
#include <variant>

#include "lowering/arguments.hpp"
#include "lowering/schedule.hpp"
#include "lowering/tables.hpp"

namespace clfilter::detail {

struct BuiltProgram;

/// A program that a list launches. It is built when the list first runs.
struct WantedProgram {
  ProgramSource source;
  /// For reports: its class of work, which is empty for a chore, and its schedule as it was chosen.
  std::string work;
  Schedule chosen;
  std::shared_ptr<BuiltProgram> built{};
};

struct ScheduledProgram {
  Schedule schedule;  ///< As the method has adapted it.
  std::shared_ptr<WantedProgram> program;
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
  /// Likewise, for a program whose blocks count pixels and not samples.
  static Grid over_pixels(const Plane& plane, const Schedule& schedule, double work);
};

/// What host code may use, and whom it tells how it gets on, so that a run can show its progress and be
/// cancelled.
class Host : public Interface {
 public:
  virtual std::size_t threads() const = 0;
  /// The memory that all of them together may take, beside the planes.
  virtual std::size_t spare_bytes() const = 0;
  /// Counts `work`, as in Grid. `done` is the fraction of the host code's job. It may throw, and is for the
  /// calling thread alone.
  virtual void advance(double work, double done) = 0;
};

namespace command {

/// Puts new memory into a slot. A table's outlives the run.
struct Allocate {
  Slot slot;
  std::size_t bytes;
  bool is_table;
};
/// Puts memory that exists into a slot: an image, or a table from an earlier run.
struct Bind {
  Slot slot;
  std::shared_ptr<Buffer> buffer;
  bool is_table;
};
struct Release {
  Slot slot;
};
struct Write {
  Slot slot;
  std::vector<std::byte> bytes;
};
/// Hands a table that has just been filled to the context.
struct KeepTable {
  Slot slot;
  TableOwner owner;
  TableTag tag;
  std::size_t bytes;
};
struct Launch {
  ScheduledProgram program;
  Grid grid;
  Arguments arguments;
};
/// The commands up to the next of these do so many iterations of the plan.
struct Iterations {
  double count;
};
/// This and the next end their list, because the lowering needs their result to go on.
struct Read {
  Slot slot;
  std::span<std::byte> to;
};
struct RunOnHost {
  const char* name;
  std::function<void(Host&)> work;
};

}  // namespace command

/// A list has a Choice only where the run is explained.
using Command = std::variant<command::Allocate, command::Bind, command::Release, command::Write,
                             command::KeepTable, command::Launch, command::Iterations, command::Read,
                             command::RunOnHost, Explanation::Choice>;
using LaunchList = std::vector<Command>;

}  // namespace clfilter::detail
