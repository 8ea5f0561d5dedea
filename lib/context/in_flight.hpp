// Orders the runs that have been submitted, and not yet waited for, by the buffers that they use.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// The buffers of device images that a run uses, by Buffer::identity().
struct BufferUse {
  std::vector<const void*> read{};
  const void* written = nullptr;
};

class PendingRun : public Interface {
 public:
  /// Waits until the run has ended, and throws if it, or a run that it follows, has failed. Any thread may
  /// call it, any number of times.
  void wait();

  BufferUse use;
  std::unique_ptr<Event> end;  ///< Null if the device has finished it already.

 protected:
  /// Waits for the run's own commands, and releases what they use. It is called once. `has_sound_inputs` is
  /// false if an earlier run has failed.
  virtual void finish(bool has_sound_inputs) = 0;

  std::vector<std::shared_ptr<PendingRun>> earlier_;  ///< The runs that it follows, until it has ended.

 private:
  /// Ends this run and gives null, unless an earlier run must end first: then it gives that one.
  std::shared_ptr<PendingRun> end_unless_waiting();

  std::mutex waiting_;
  std::atomic<bool> has_ended_ = false;
  std::exception_ptr failure_;
};

/// Threads may share it.
class InFlight {
 public:
  /// A run removes itself once it has been waited for, and at the latest when it is destroyed.
  void add(const std::shared_ptr<PendingRun>& run);
  void remove(const PendingRun& run);
  /// The runs that work with this use must follow directly. They in turn follow all others that it depends
  /// on.
  std::vector<std::shared_ptr<PendingRun>> before(const BufferUse& use) const;

 private:
  using Runs = std::map<const PendingRun*, std::weak_ptr<PendingRun>>;
  struct Users {
    Runs writer;   ///< The last, if there is one.
    Runs readers;  ///< Since that.
  };

  mutable std::mutex mutex_;
  std::map<const void*, Users> buffers_;
};

}  // namespace clfilter::detail
