#include "context/in_flight.hpp"

namespace clfilter::detail {

// A chain of runs may be far longer than the stack is deep, so this does not recurse.
void PendingRun::wait() {
  std::vector<std::shared_ptr<PendingRun>> chain;
  while (!has_ended_) {
    if (std::shared_ptr<PendingRun> first =
            (chain.empty() ? this : chain.back().get())->end_unless_waiting()) {
      chain.push_back(std::move(first));
    } else if (!chain.empty()) {
      chain.pop_back();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

std::shared_ptr<PendingRun> PendingRun::end_unless_waiting() {
  const std::scoped_lock lock(waiting_);
  if (has_ended_) return nullptr;
  for (; !earlier_.empty(); earlier_.pop_back()) {
    if (!earlier_.back()->has_ended_) return earlier_.back();
    if (!failure_) failure_ = earlier_.back()->failure_;
  }
  try {
    finish(!failure_);
  } catch (...) {
    failure_ = std::current_exception();
  }
  has_ended_ = true;
  return nullptr;
}

void InFlight::add(const std::shared_ptr<PendingRun>& run) {
  const std::scoped_lock lock(mutex_);
  for (const void* buffer : run->use.read) buffers_[buffer].readers.emplace(run.get(), run);
  buffers_[run->use.written] = {{{run.get(), run}}, {}};
}

void InFlight::remove(const PendingRun& run) {
  const std::scoped_lock lock(mutex_);
  const auto leave = [&](const void* buffer) {
    const auto found = buffers_.find(buffer);
    if (found == buffers_.end()) return;
    auto& [writer, readers] = found->second;
    writer.erase(&run);
    readers.erase(&run);
    if (writer.empty() && readers.empty()) buffers_.erase(found);
  };
  for (const void* buffer : run.use.read) leave(buffer);
  leave(run.use.written);
}

std::vector<std::shared_ptr<PendingRun>> InFlight::before(const BufferUse& use) const {
  std::vector<std::shared_ptr<PendingRun>> earlier;
  const std::scoped_lock lock(mutex_);
  const auto follow = [&](const void* buffer, Runs Users::*which) {
    const auto found = buffers_.find(buffer);
    if (found == buffers_.end()) return;
    for (const auto& [address, pending] : found->second.*which) {
      if (auto run = pending.lock()) earlier.push_back(std::move(run));
    }
  };
  for (const void* buffer : use.read) follow(buffer, &Users::writer);
  follow(use.written, &Users::writer);
  follow(use.written, &Users::readers);
  return earlier;
}

}  // namespace clfilter::detail
