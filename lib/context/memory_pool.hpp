#pragma once

#include <mutex>
#include <thread>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// Keeps a context's device memory within its budget, and reuses buffers. It outlives all that it hands out.
///
/// Commands may still be using a buffer that a thread lets go of. Only that thread, whose later commands
/// queue behind them, gets it again until it calls settle().
class MemoryPool {
 public:
  MemoryPool(Backend& backend, std::size_t budget) : backend_(backend), budget_(budget) {}

  /// Throws OutOfMemory beyond the budget.
  std::shared_ptr<Buffer> allocate(std::size_t bytes);
  /// Host memory that the device works in counts towards the budget too.
  std::shared_ptr<Buffer> wrap(void* memory, std::size_t bytes, bool writable);
  /// Says that the calling thread's commands have finished.
  void settle();

  /// The part of the budget that nothing holds.
  std::size_t available() const;
  std::size_t peak() const;

 private:
  struct Idle {
    std::unique_ptr<Buffer> buffer;
    std::size_t bytes;
    std::thread::id busy_in;
  };

  void make_room(std::size_t bytes);
  void drop_idle();
  void count(std::size_t bytes);

  Backend& backend_;
  std::size_t budget_;
  mutable std::mutex mutex_;
  std::vector<Idle> idle_;
  std::size_t held_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace clfilter::detail
