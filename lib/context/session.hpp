#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "context/engine.hpp"
#include "context/launch.hpp"

namespace clfilter::detail {

/// A program's source under a schedule, which the operation may have adapted.
struct ScheduledSource {
  Schedule schedule;
  ProgramSource source;
};

/// Work that several schedules can do.
struct Work {
  /// Its class, by which tuning and reports know it. Empty for small chores, which are never tuned.
  std::string name;
  SampleType real;
  /// The built-in schedules, best first: for CPUs, for GPUs with many registers, and for every other case.
  Schedules on_cpus, on_large_gpus, anywhere;
  /// Nothing for a schedule that cannot do the work.
  std::function<std::optional<ScheduledSource>(const Schedule&)> source_for;
  /// False if only its built-in schedules can do it. Its name is then for reports alone.
  bool is_tunable = true;
};

/// The end of a class of work's name, so that tuning applies only to the layout that it was measured on: the
/// input's type, then the channels unless they are the `usual` count, then the output's type if it is
/// another. As in "f32x3-to-u8".
std::string layout_name(const Shape& in, SampleType out, int usual = 1);

/// What may take the place of the built-in schedules in a run.
struct ScheduleOverrides {
  std::span<const Schedule> known{};  ///< Those that a tuning file may name. Empty: tuning is passed over.
  std::optional<Schedule> forced{};
};

/// One queue of a device, in use. All that it queued has finished when it ends, unless it is left running.
class Session {
 public:
  explicit Session(Engine& engine, const ScheduleOverrides& overrides = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Engine& engine() const { return engine_; }
  Queue& queue() const {
    ++uses_;
    return *queue_;
  }
  const DeviceInfo& device() const { return engine_.backend->info(); }
  const Traits& traits() const { return engine_.backend->traits(); }
  std::size_t compute_units() const { return std::max<std::size_t>(device().compute_units, 1); }
  /// Operations run their plain C++ here, in place of a program.
  bool on_reference() const { return device().kind == DeviceKind::reference; }
  /// Whether work-items will use vectors, and so can take any host memory as it is.
  bool uses_vectors() const;
  /// Whether a GPU's method that no schedule names may be taken, whose work-items loop for long.
  bool may_take_long_walks() const {
    return !on_reference() && !uses_vectors() && !is_forced() && !std::isfinite(traits().most_loop_rounds);
  }
  bool is_forced() const { return overrides_.forced.has_value(); }
  bool is_forced_to(Method method) const { return overrides_.forced && overrides_.forced->method == method; }
  /// What `clfilter tune` has chosen for a class of work, if that counts in this run.
  std::optional<Schedule> tuned_schedule(const std::string& work) const;
  /// The bytes of local memory that a program may declare. Some drivers take a few for themselves.
  std::size_t local_memory() const {
    return std::clamp<std::size_t>(device().local_memory, 64, 48 << 10) - 64;
  }

  /// The `real` for work that only moves or compares samples of a type. On a device that needs no f64 but for
  /// f64.
  SampleType carrier_of(SampleType type) const {
    return on_reference() || !is_integer(type) ? real_for(type) : SampleType::f32;
  }

  /// It is aligned.
  Plane allocate(const Shape& shape);
  /// For the input or the result of a filter, which need not be: a long column gets no gaps.
  Plane allocate_image(const Shape& shape);
  /// Without gaps, however short it is.
  Plane allocate_column(const Shape& shape);
  std::shared_ptr<Buffer> allocate(std::size_t bytes) { return engine_.memory.allocate(bytes, queue_.get()); }
  void write(Buffer& buffer, std::span<const double> values, SampleType real);
  /// A new buffer that holds `values` as `real`.
  std::shared_ptr<Buffer> upload(std::span<const double> values, SampleType real);
  /// A buffer that `fill` has been given, in this session or in an earlier one.
  std::shared_ptr<Buffer> table(const TableOwner& owner, const TableTag& tag, std::size_t bytes,
                                const std::function<void(const std::shared_ptr<Buffer>&)>& fill);
  /// Likewise, with the integers that `make` gives.
  std::shared_ptr<Buffer> table(const TableOwner& owner, const TableTag& tag,
                                const std::function<std::vector<std::int32_t>()>& make);
  /// Whether so many bytes beyond what the run has reserved are only a small part of the memory that is free.
  bool can_spare(std::size_t bytes) const { return bytes <= engine_.memory.available() / 8; }
  /// Halves `wanted` until it can spare so many of `bytes_each`, or 1 is left.
  std::size_t how_many_to_spare(std::size_t wanted, std::size_t bytes_each) const;
  /// Keeps something alive until the session's commands have finished.
  void hold(std::shared_ptr<const void> resource);

  /// The program under the best schedule that can do the work, if any can.
  std::optional<ScheduledProgram> try_choose(const Work& work);
  ScheduledProgram choose(const Work& work);
  /// In as many launches as keep each within the device's budget.
  void launch(const ScheduledProgram& program, const Grid& grid, Arguments arguments);

  /// Does `work`, and gives its launch if that was short and all that it did on the device.
  std::optional<Launch> only_launch_of(const std::function<void()>& work);

  /// Throws if the device would cut short a work-item whose loops make so many rounds.
  void require_loop_rounds(double rounds) const;
  /// The work that one group may do in a launch. A launch has at least a group for each compute unit.
  double group_budget() const;
  /// Counts work. After about a launch's worth it waits for the device and calls `checkpoint` with `done`.
  void advance(double work, double done);
  /// Waits for the commands so far, and throws if any has failed.
  void finish();
  /// Lets the session end before its commands do. That is safe only where the backend has one stream: what it
  /// lets go of is then used again behind them.
  void leave_running() { is_left_running_ = traits().has_one_stream; }

  /// Is called with the fraction of the current filter's work that is done. It may throw.
  std::function<void(double)> checkpoint;
  /// Long work is queued all at once, and advance() never waits.
  bool runs_ahead = false;
  /// A promise that every plane has one slice, which spares programs a few instructions. launch() checks it.
  bool is_flat = false;
  /// The last class of work that a program was chosen for, and its schedule.
  std::string last_work;
  Schedule last_schedule;

 private:
  std::optional<ScheduledProgram> try_schedule(const Work& work, Schedule schedule);

  Engine& engine_;
  std::unique_ptr<Queue> queue_;
  ScheduleOverrides overrides_;
  std::vector<std::shared_ptr<const void>> held_;
  double pending_work_ = 0;
  bool is_left_running_ = false;
  /// For only_launch_of(): the launches and the calls of queue() so far, and the first launch.
  mutable std::size_t uses_ = 0;
  bool keeps_first_launch_ = false;
  std::optional<Launch> first_launch_;
};

/// As Session::allocate_image(), for the commands of `queue`, or without one for a device image.
Plane allocate_plane(Engine& engine, const Shape& shape, const Queue* queue);

/// A plane of the reference device.
View host_view(const Plane& plane);

}  // namespace clfilter::detail
