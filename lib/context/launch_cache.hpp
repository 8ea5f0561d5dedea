// The launch lists of recent short runs. Lowering a plan again takes as long as a small image does.
#pragma once

#include <list>
#include <mutex>

#include "lowering/launch_list.hpp"

namespace clfilter::detail {

/// All that a run's launches depend on, beside the device and its tuning.
struct RunEnds {
  std::shared_ptr<const void> plan;
  /// The inputs, and then the output. No two of them have the same buffer, and the output shares no memory.
  std::vector<Plane> planes;
};

/// A whole run.
struct LoweredRun {
  /// Whether it is the same in each call, and short enough for its lowering to matter.
  bool is_worth_keeping(const Traits& traits) const;

  LaunchList list;
  std::size_t scratch_bytes;  ///< The most that it allocates at a time.
};

/// Threads may share it.
class LaunchCache {
 public:
  /// For a run whose programs have been built, and that has no images but those of the ends.
  void keep(RunEnds ends, LoweredRun run);
  /// The run of the same plan on planes that were laid out alike, with these planes' buffers.
  std::optional<LoweredRun> find(const RunEnds& ends);
  void clear();

 private:
  static constexpr std::size_t most_kept = 16;

  /// What a Bind of the list is to get. No buffer is kept alive by it.
  struct Binding {
    std::size_t command;
    std::optional<std::size_t> plane;  ///< Its place among the ends. A table has none.
    std::weak_ptr<Buffer> table;
  };
  struct Entry {
    std::weak_ptr<const void> plan;
    std::vector<Plane> planes;  ///< Without their buffers.
    std::vector<Binding> bindings;
    LoweredRun run;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
};

}  // namespace clfilter::detail
