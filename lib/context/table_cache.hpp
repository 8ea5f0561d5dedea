#pragma once

#include <list>
#include <mutex>

#include "backends/backend.hpp"
#include "lowering/tables.hpp"

namespace clfilter::detail {

/// The buffers that filters have filled last with what never changes, such as weights. Threads may share it.
class TableCache {
 public:
  static constexpr std::size_t most_tables = 64;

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
