#include "context/in_flight.hpp"

#include <algorithm>

namespace clfilter::detail {

bool BufferUse::conflicts_with(const BufferUse& other) const {
  const auto writes_into = [](const BufferUse& writer, const BufferUse& user) {
    return writer.written != nullptr &&
           (writer.written == user.written || std::ranges::count(user.read, writer.written) != 0);
  };
  return writes_into(*this, other) || writes_into(other, *this);
}

void InFlight::add(const std::shared_ptr<PendingRun>& run) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({run.get(), run->use, run});
}

void InFlight::remove(const PendingRun& run) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.address == &run; });
}

std::vector<std::shared_ptr<PendingRun>> InFlight::before(const BufferUse& use) const {
  std::vector<std::shared_ptr<PendingRun>> earlier;
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (!entry.use.conflicts_with(use)) continue;
    if (auto run = entry.run.lock()) earlier.push_back(std::move(run));
  }
  return earlier;
}

}  // namespace clfilter::detail
