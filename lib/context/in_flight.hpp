// Orders the runs that have been submitted, and not yet waited for, by the buffers that they use.
#pragma once

#include <mutex>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// The buffers of device images that a run uses, by Buffer::identity().
struct BufferUse {
  std::vector<const void*> read;
  const void* written = nullptr;

  /// Whether the result depends on which of the two goes first.
  bool conflicts_with(const BufferUse& other) const;
};

class PendingRun : public Interface {
 public:
  /// Waits until the run has ended, and throws if it has failed. Any thread may call it, any number of times.
  virtual void wait() = 0;

  BufferUse use;
  std::unique_ptr<Event> end;  ///< Null if the device has finished it already.
};

/// Threads may share it.
class InFlight {
 public:
  /// A run removes itself once it has been waited for, and at the latest when it is destroyed.
  void add(const std::shared_ptr<PendingRun>& run);
  void remove(const PendingRun& run);
  /// Those that must end before work with this use starts.
  std::vector<std::shared_ptr<PendingRun>> before(const BufferUse& use) const;

 private:
  struct Entry {
    const PendingRun* address;
    BufferUse use;
    std::weak_ptr<PendingRun> run;
  };

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace clfilter::detail
