#include "files/chunk_ring.hpp"

#include "files/deflate.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

ChunkRing::ChunkRing(const Shape& shape, std::size_t grain, std::size_t bytes_queued)
    : shape_{shape.width, all_rows(shape), shape.channels, shape.type},
      rows_each_(std::min(shape_.height, round_up(divide_up(std::max<std::size_t>(2 * worker_count(), 8) *
                                                                deflate_block_bytes,
                                                            shape.row_bytes()),
                                                  grain))),
      chunks_(2 + std::clamp<std::size_t>(bytes_queued / (rows_each_ * shape.row_bytes()), 1,
                                          divide_up(shape_.height, rows_each_))) {}

View ChunkRing::chunk_at(std::size_t first) {
  std::optional<Image>& chunk = chunks_[first / rows_each_ % chunks_.size()];
  if (!chunk) chunk.emplace(with_size(shape_, shape_.width, rows_each_));
  return chunk->view().crop({0, 0, shape_.width, std::min(rows_each_, shape_.height - first)});
}

}  // namespace clfilter::detail
