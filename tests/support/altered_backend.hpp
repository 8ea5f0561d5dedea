// The device under test, with other limits or with calls that fail.
#pragma once

#include <atomic>

#include "support/support.hpp"

namespace clfilter::test {

struct Alterations {
  std::function<void(DeviceInfo&)> change_info = [](DeviceInfo&) {};
  /// Makes a CPU take the path of a GPU: scalar schedules, and memory of its own.
  bool like_a_gpu = false;
  bool streams = false;  ///< Turns Traits::streams on, whoever made the CPU.
  /// Comes before each backend call, with the bytes of an allocation or else 0. It may throw.
  std::function<void(std::size_t)> before_call = [](std::size_t) {};
  std::function<void()> before_build = [] {};  ///< It may throw.
  bool is_automatic = false;                   ///< The context acts as if "auto" had chosen the device.
  /// Gives the seconds that the device's timer reports, from the source of the last program that was
  /// launched.
  std::function<double(const std::string&)> seconds_of{};
  std::atomic<int> live_buffers = 0;
  std::atomic<int> wraps = 0;
  std::atomic<int> launches = 0;
  double most_loop_rounds = 0;        ///< Replaces the device's, unless 0.
  double launch_work = 0;             ///< Replaces the device's, unless 0.
  std::size_t most_group = SIZE_MAX;  ///< That a built program allows.
  std::atomic<std::size_t> largest_launched_group = 0;
};

/// `alterations` must outlive the context.
Context altered_context(Alterations& alterations, const ContextOptions& options = {});

/// The compiler of PoCL 6.0 aborts on the program of the method "fused-volume-steps", which it gets only
/// while it acts like a GPU. This tells whether that is so for `context`, and if it is, reports the method as
/// skipped.
bool skips_fused_volume_steps(const Context& context);

}  // namespace clfilter::test
