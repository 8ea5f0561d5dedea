#pragma once

#include <list>
#include <mutex>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// Something that a filter holds for as long as it lives, and by which its tables are known.
using TableOwner = std::shared_ptr<const void>;
inline TableOwner new_table_owner() { return std::make_shared<char>(); }

/// Tells an owner's tables apart: by what they hold, and by the layout that they were made for.
struct TableTag {
  enum Kind { weights, padded_weights, chord_levels, sliding_steps, twiddles, spectrum };

  Kind kind;
  std::array<std::int64_t, 4> layout{};

  bool operator==(const TableTag&) const = default;
};

/// The buffers that filters have filled last with what never changes, such as weights. Threads may share it.
class TableCache {
 public:
  static constexpr std::size_t most_tables = 64;
  static constexpr std::size_t most_bytes = std::size_t{128} << 20;

  /// Null if it is not kept.
  std::shared_ptr<Buffer> find(const TableOwner& owner, const TableTag& tag);
  void keep(const TableOwner& owner, const TableTag& tag, std::shared_ptr<Buffer> buffer, std::size_t bytes);

 private:
  struct Entry {
    TableOwner owner;  ///< Held, so that its address cannot come to stand for another.
    TableTag tag;
    std::shared_ptr<Buffer> buffer;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
  std::size_t bytes_ = 0;
};

}  // namespace clfilter::detail
