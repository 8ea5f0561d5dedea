#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// Keeps a context's device memory within its budget, and reuses buffers. It outlives all that it hands out.
///
/// A run first reserves its share of the budget, and waits while other runs hold too much of it. So it gets
/// the memory, and the bands, that it would get alone.
class MemoryPool {
 public:
  /// A share of the budget, for as long as this lives.
  class Reservation : Interface {
   public:
    /// Waits for `wanted` bytes, or for all that device images leave if that is less. `poll` is called while
    /// it waits, and may throw. A run inside another's callback cannot wait for that one, and takes what is
    /// free.
    Reservation(MemoryPool& pool, std::size_t wanted, const std::function<void()>& poll = {});
    ~Reservation() override { leave(); }

    std::size_t bytes() const { return bytes_; }

   private:
    void wait_for_turn(std::size_t wanted, const std::function<void()>& poll);
    void leave();

    MemoryPool& pool_;
    std::thread::id thread_ = std::this_thread::get_id();
    std::size_t bytes_ = 0;
    bool granted_ = false;
  };

  /// Host memory that the device works in.
  struct Wrapped {
    std::shared_ptr<Buffer> buffer;  ///< It counts towards the budget while it is held.
    std::size_t start;               ///< Where in the buffer the memory starts.
    std::shared_ptr<void> claim;     ///< To be held until the commands on the buffer have finished.
  };

  MemoryPool(Backend& backend, std::size_t budget) : backend_(backend), budget_(budget) {}

  /// A buffer for the commands of `queue`. Once it is let go of, only that queue gets it again, because its
  /// later commands run after those that may still be using it; settle() ends that, and a backend with one
  /// stream needs no such care. Without a queue, the buffer is a device image's, and must be let go of only
  /// when no command uses it. Throws OutOfMemory beyond the budget.
  std::shared_ptr<Buffer> allocate(std::size_t bytes, const Queue* queue);
  /// Says that the queue's commands have finished.
  void settle(const Queue& queue);

  /// OpenCL does not allow two buffers over the same host memory. So this gives the buffer that holds the
  /// memory already, if both only read, and nothing for any other overlap.
  std::optional<Wrapped> wrap(void* memory, std::size_t bytes, bool writable);

  /// The part of the budget that nothing holds.
  std::size_t available() const;
  /// The most that a run can reserve, once other runs have ended.
  std::size_t left_by_images() const;
  std::size_t peak() const;

 private:
  struct Idle {
    std::unique_ptr<Buffer> buffer;
    std::size_t bytes;
    const Queue* busy_in;
  };
  struct HostRange {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool writable;
    std::weak_ptr<Buffer> buffer;
  };

  void make_room(std::size_t bytes);
  void drop_idle();
  void count(std::size_t bytes);

  Backend& backend_;
  std::size_t budget_;
  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::list<const Reservation*> reservations_;  ///< Granted or waiting, in the order of their asking.
  std::vector<Idle> idle_;
  std::vector<HostRange> wrapped_;
  std::size_t held_ = 0;
  std::size_t resident_ = 0;  ///< The part of held_ that device images have.
  std::size_t idle_bytes_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace clfilter::detail
