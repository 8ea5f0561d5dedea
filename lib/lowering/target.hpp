// The device that a plan is lowered for. Nothing here touches it.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "lowering/launch_list.hpp"

namespace clfilter::detail {

/// A program's source under a schedule, which the method may have adapted.
struct ScheduledSource {
  Schedule schedule;
  ProgramSource source;
};

/// Work that one program can do under several schedules.
struct Work {
  /// Its class, by which tuning and reports know it. Empty for small chores, which are never tuned.
  std::string name;
  SampleType real;
  Schedules schedules;  ///< The device's defaults, best first.
  /// Gives nothing for a schedule that cannot do the work.
  std::function<std::optional<ScheduledSource>(const Schedule&)> source_for;
  bool is_tunable = true;  ///< False if only its default schedules can do it.
};

/// The end of a class of work's name, so that tuning applies only to the layout that it was measured on: the
/// input's type, then the channels unless they are the `usual` count, then the output's type if it is
/// another. As in "f32x3-to-u8".
std::string layout_name(const Shape& in, SampleType out, int usual = 1);

/// What replaces the defaults of the device's profile in a run.
struct Overrides {
  std::optional<Schedule> schedule{};  ///< It is used wherever it can do the work.
  std::string method{};                ///< Likewise.
  std::string avoided_method{};        ///< It is used only where no other can do the job.
  /// The name of the schedule or the method that `clfilter tune` has chosen for a class of work, if any.
  std::function<std::string(const std::string&)> tuned{};
  std::span<const Schedule> tunable_schedules{};
  /// The largest group that a program has turned out to allow.
  std::function<std::size_t(const ProgramSource&)> group_limit{};
};

class Target {
 public:
  /// `free_bytes` is the device memory that nothing holds.
  Target(const Backend& backend, const Overrides& overrides, std::size_t free_bytes)
      : free_bytes_(static_cast<Index>(free_bytes)),
        device_(backend.info()),
        traits_(backend.traits()),
        overrides_(overrides) {}

  const DeviceInfo& device() const { return device_; }
  const Traits& traits() const { return traits_; }
  const Overrides& overrides() const { return overrides_; }
  std::size_t compute_units() const { return std::max<std::size_t>(device_.compute_units, 1); }
  /// Whether it is the reference device, which runs plain C++ in place of programs.
  bool is_host() const { return device_.kind == DeviceKind::reference; }
  /// Whether work-items use vectors, as on a CPU.
  bool uses_vectors() const {
    return traits_.vector_bytes != 0 && (!overrides_.schedule || overrides_.schedule->uses_vectors);
  }
  /// Whether it can work in the host's memory, however that is aligned.
  bool takes_host_memory() const { return traits_.shares_memory && (uses_vectors() || is_host()); }
  bool is_forced_to(Pattern pattern) const {
    return overrides_.schedule && overrides_.schedule->pattern == pattern;
  }
  /// The bytes of local memory that a program may declare. Some drivers take a few for themselves.
  std::size_t local_memory() const {
    return std::clamp<std::size_t>(device_.local_memory, 64, 48 << 10) - 64;
  }
  /// The `real` for work that only moves or compares samples of a type. On a device that needs no f64 but for
  /// f64.
  SampleType carrier_of(SampleType type) const {
    return is_host() || !is_integer(type) ? real_for(type) : SampleType::f32;
  }

  /// Whether so many bytes beyond what the run has reserved are only a small part of the memory that is free.
  bool can_spare(std::size_t bytes) const { return std::cmp_less_equal(bytes, free_bytes_ / 8); }
  /// Halves `wanted` until it can spare so many of `bytes_each`, or 1 is left.
  std::size_t how_many_to_spare(std::size_t wanted, std::size_t bytes_each) const;

  /// Whether the driver cuts a work-item's loops short after some number of rounds.
  bool limits_loops() const { return std::isfinite(traits_.most_loop_rounds); }
  /// Throws if it would do so to loops of so many rounds.
  void require_loop_rounds(double rounds) const;
  /// The work that one group may do in a launch. A launch has at least a group for each compute unit.
  double group_budget() const { return traits_.launch_work / static_cast<double>(compute_units()); }

  /// The program under the best schedule that can do the work, if any can.
  std::optional<ScheduledProgram> program_if_any(const Work& work) const;
  ScheduledProgram program_for(const Work& work) const;

  /// A promise that every plane has one slice, which spares programs a few instructions.
  bool is_flat = false;

 protected:
  Index free_bytes_;

 private:
  std::optional<ScheduledProgram> program_under(const Work& work, Schedule schedule) const;

  const DeviceInfo& device_;
  const Traits& traits_;
  const Overrides& overrides_;
};

}  // namespace clfilter::detail
