#include "context/table_cache.hpp"

#include <algorithm>

namespace clfilter::detail {

std::shared_ptr<Buffer> TableCache::find(const TableOwner& owner, const TableTag& tag) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.owner == owner && entry.tag == tag; });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->buffer;
}

void TableCache::keep(const TableOwner& owner, const TableTag& tag, std::shared_ptr<Buffer> buffer,
                      std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  entries_.push_front({owner, tag, std::move(buffer), bytes});
  for (bytes_ += bytes; entries_.size() > most_tables || bytes_ > most_table_bytes; entries_.pop_back())
    bytes_ -= entries_.back().bytes;
}

}  // namespace clfilter::detail
