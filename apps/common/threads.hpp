#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace clfilter::apps {

/// Calls `body(k)` for each k below `count`, on up to `threads` threads.
template <class Body>
void share_out(std::size_t count, std::size_t threads, const Body& body) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t k = 0; (k = next++) < count;) body(k);
  };
  std::vector<std::future<void>> workers(std::min(count, std::max<std::size_t>(threads, 1)));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

}  // namespace clfilter::apps
