// Work on several cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <optional>
#include <thread>
#include <vector>

namespace clfilter::detail {

/// CLFILTER_THREADS, or else the cores that this process may use.
std::size_t default_threads();

/// The threads that one stage of a stream may take. Each holds a block or two.
inline std::size_t worker_count() {
  static const std::size_t count = std::min<std::size_t>(default_threads(), 16);
  return count;
}

/// Calls `body(index, worker)` for each index, with `worker` below `workers`. Worker 0 is the calling thread.
/// It throws what a call throws.
template <class Body>
void in_parallel(std::size_t count, Body&& body, std::size_t workers = worker_count()) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t worker) {
    try {
      for (std::size_t index = 0; (index = next++) < count;) body(index, worker);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  try {
    for (std::size_t worker = 1; worker < std::min(count, workers); ++worker)
      helpers.push_back(std::async(std::launch::async, work, worker));
  } catch (const std::system_error&) {
    // The system allows no more threads, so those that have started do the work.
  }
  work(0);
  for (auto& helper : helpers) helper.get();
}

/// A bounded queue from one thread to another. Either may close it.
template <class Item>
class Handoff {
 public:
  explicit Handoff(std::size_t room) : room_(room) {}

  /// Waits for room. False once it is closed.
  bool put(Item item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || items_.size() < room_; });
    if (!closed_) items_.push_back(std::move(item));
    changed_.notify_all();
    return !closed_;
  }

  /// Waits for an item. Nothing once it is closed and empty.
  std::optional<Item> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
    if (items_.empty()) return std::nullopt;
    std::optional<Item> item = std::move(items_.front());
    items_.pop_front();
    changed_.notify_all();
    return item;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  /// Runs `work` on a thread of its own, and closes the queue when that ends, well or not.
  template <class Work>
  std::future<void> serve(Work work) {
    return std::async(std::launch::async, [this, work] {
      const auto closer = [](Handoff* queue) { queue->close(); };
      const std::unique_ptr<Handoff, decltype(closer)> closing(this, closer);
      work();
    });
  }

 private:
  std::size_t room_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  bool closed_ = false;
};

}  // namespace clfilter::detail
