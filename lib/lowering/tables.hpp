// What a method derives from a primitive and uses in every call, such as weights on the device.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace clfilter::detail {

/// Tells a primitive's tables apart: by what they hold, and by the layout that they were made for.
struct TableTag {
  enum Kind {
    weights,
    padded_weights,
    chord_levels,
    columns,
    ranks_by_count,
    sliding_steps,
    network,
    host_network,
    line_taps,
    lookup,
    twiddles,
    spectrum
  };

  Kind kind;
  std::array<std::int64_t, 8> layout{};

  bool operator==(const TableTag&) const = default;
};

/// A primitive holds one for as long as it lives. Its tables on a device are known by its address, and those
/// on the host are kept in it. Threads may share it.
class HostTables {
 public:
  /// What `make` has given for this tag, now or earlier.
  template <class Make>
  const auto& get(const TableTag& tag, Make&& make) const {
    using Value = decltype(make());
    const std::scoped_lock lock(mutex_);
    auto found = std::ranges::find(entries_, tag, &Entry::tag);
    if (found == entries_.end()) found = entries_.insert(found, {tag, std::make_shared<const Value>(make())});
    return *static_cast<const Value*>(found->value.get());
  }

 private:
  struct Entry {
    TableTag tag;
    std::shared_ptr<const void> value;
  };

  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;
};

using TableOwner = std::shared_ptr<const HostTables>;
inline TableOwner new_table_owner() { return std::make_shared<HostTables>(); }

/// The bytes of all tables that a context keeps on its device.
constexpr std::size_t most_table_bytes = std::size_t{128} << 20;

}  // namespace clfilter::detail
