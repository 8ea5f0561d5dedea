#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "context/engine.hpp"
#include "context/schedule.hpp"

namespace clfilter::detail {

/// The arguments of a launch, after the two of cl/plane.cl's GRID.
class Arguments {
 public:
  /// `real` is the type that the program computes in.
  explicit Arguments(SampleType real) : real_(real) {}

  Arguments& plane(const Plane& plane);
  Arguments& buffer(const std::shared_ptr<Buffer>& buffer) { return add(buffer.get()); }
  Arguments& real(double value) {
    return real_ == SampleType::f64 ? add(value) : add(static_cast<float>(value));
  }
  template <class Number>
  Arguments& int32(Number value) {
    return add(static_cast<std::int32_t>(value));
  }
  template <class Number>
  Arguments& int64(Number value) {
    return add(static_cast<std::int64_t>(value));
  }

 private:
  friend class Session;
  Arguments& add(Argument argument);

  SampleType real_;
  std::vector<Argument> all_{std::uint32_t{}, std::uint32_t{}};
};

/// A recipe, and the schedule as the operation has adapted it.
struct Variant {
  Schedule schedule;
  Recipe recipe;
};

/// Work that several schedules can do.
struct Task {
  /// The class of work, by which tuning and reports know it. Empty for small chores, which run as preferred.
  std::string name;
  SampleType real;
  /// The built-in choices, best first: for CPUs, for GPUs with many registers, and for all scalar devices.
  std::vector<std::string_view> vector, roomy, scalar;
  /// Nothing for a schedule that cannot do the work.
  std::function<std::optional<Variant>(const Schedule&)> variant;
};

/// The end of a task's name, so that tuning applies only to the layout that it was measured on: the input's
/// type, then the channels unless they are the `usual` count, then the output's type if it is another. As in
/// "f32x3-to-u8".
std::string layout_name(const Shape& in, SampleType out, int usual = 1);

/// A schedule with its program.
struct Choice {
  Schedule schedule;
  std::shared_ptr<Program> program;
};

struct Grid {
  std::size_t across;  ///< groups
  std::size_t down;
  double work;             ///< multiply-adds, or their like, in all
  double done_before = 0;  ///< The part of its operation that this launch is, for the progress.
  double done_after = 1;

  /// Covers a plane, with `work` for each sample.
  static Grid over(const Plane& plane, const Schedule& schedule, double work);
};

/// One thread's use of a device. All that it queued has finished when it ends.
class Session {
 public:
  /// `schedule` goes before the tuned and the built-in ones, and "built-in" passes over the tuned ones.
  explicit Session(Engine& engine, std::string schedule = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  static constexpr std::string_view built_in = "built-in";

  Engine& engine() const { return engine_; }
  Queue& queue() const { return *queue_; }
  const DeviceInfo& device() const { return engine_.backend->info(); }
  const Traits& traits() const { return engine_.backend->traits(); }
  /// Operations run their plain C++ here, in place of a program.
  bool on_reference() const { return device().kind == DeviceKind::reference; }
  /// Whether work-items will use vectors, and so can take any host memory as it is.
  bool uses_vectors() const;
  bool is_forced_to(Method method) const;
  /// The bytes of local memory that a program may declare. Some drivers take a few for themselves.
  std::size_t local_memory() const {
    return std::clamp<std::size_t>(device().local_memory, 64, 48 << 10) - 64;
  }

  Plane allocate(const Shape& shape);
  std::shared_ptr<Buffer> allocate(std::size_t bytes) { return engine_.memory.allocate(bytes, queue_.get()); }
  /// Keeps something alive until the session's commands have finished.
  void hold(std::shared_ptr<void> resource) { held_.push_back(std::move(resource)); }
  /// A new buffer that holds `values` as `real`.
  std::shared_ptr<Buffer> upload(std::span<const double> values, SampleType real);

  /// The best schedule that can do the task, if any can.
  std::optional<Choice> try_choose(const Task& task);
  Choice choose(const Task& task);
  void launch(const Choice& choice, const Grid& grid, Arguments arguments);

  /// The work that one group may do in a launch. A launch has at least a group for each compute unit.
  double group_budget() const;

  /// Counts work. After about a launch's worth it waits for the device and calls `checkpoint` with `done`.
  void advance(double work, double done);

  /// Hears what share of the current launch is done. It may throw.
  std::function<void(double)> checkpoint;
  /// The last named task that was chosen, and its schedule.
  std::string last_task, last_schedule;

 private:
  std::optional<Choice> try_schedule(const Task& task, std::string_view name);

  Engine& engine_;
  std::unique_ptr<Queue> queue_;
  std::string forced_;
  std::vector<std::string_view> catalogue_;
  std::vector<std::shared_ptr<void>> held_;
  double pending_work_ = 0;
};

/// A plane for the commands of `queue`, or without one for a device image.
Plane allocate_plane(Engine& engine, const Shape& shape, const Queue* queue);

/// A plane of the reference device.
View host_view(const Plane& plane);

}  // namespace clfilter::detail
