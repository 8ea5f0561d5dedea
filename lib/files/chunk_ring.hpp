#pragma once

#include <clfilter/image.hpp>

#include <optional>
#include <vector>

namespace clfilter::detail {

/// The memory for rows on their way between two threads. It goes round, because fresh pages cost more than a
/// copy.
class ChunkRing {
 public:
  /// A chunk is a multiple of `grain`, and enough to share among the cores. About `bytes_queued` may wait.
  ChunkRing(const Shape& shape, std::size_t grain, std::size_t bytes_queued);

  std::size_t rows_each() const { return rows_each_; }
  /// The chunks that may wait, beside the one that each thread has.
  std::size_t room() const { return chunks_.size() - 2; }
  /// For the chunk that starts at this row.
  View chunk_at(std::size_t first);

 private:
  Shape shape_;
  std::size_t rows_each_;
  std::vector<std::optional<Image>> chunks_;
};

}  // namespace clfilter::detail
