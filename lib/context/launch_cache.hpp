// The launches of recent short runs. Working one out again takes as long as a small image does.
#pragma once

#include <list>
#include <mutex>

#include "context/launch.hpp"

namespace clfilter::detail {

/// All that a run's launches depend on, beside the device and its tuning.
struct RunEnds {
  std::shared_ptr<const void> plan;
  const Plane& in;
  const Plane& out;  ///< It shares no memory with `in`.
};

/// Threads may share it.
class LaunchCache {
 public:
  /// Keeps a launch that was all of its run, unless it takes other buffers than those of the ends.
  void keep(const RunEnds& ends, Launch launch);
  /// The launch of the same plan on planes that were laid out alike, with these planes' buffers.
  std::optional<Launch> find(const RunEnds& ends);
  void clear();

 private:
  static constexpr std::size_t most_kept = 16;

  struct Entry {
    std::weak_ptr<const void> plan;
    Plane in, out;  ///< Without their buffers.
    /// Those that the arguments name. They may be gone, and are only compared.
    std::array<const Buffer*, 2> buffers;
    Launch launch;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
};

}  // namespace clfilter::detail
