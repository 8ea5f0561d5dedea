// How host code shares an image among threads: in tiles, each of which stays in a core's cache.
#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

/// Calls `body(task, worker)` for each task, on as many threads as pay and have room for `bytes_each`.
/// `worker` is below most_workers(). Without a host, all runs on the calling thread.
void share_tasks(Host* host, std::size_t tasks, double work_each, std::size_t bytes_each,
                 const std::function<void(std::size_t, std::size_t)>& body);
inline std::size_t most_workers(const Host* host) { return host != nullptr ? host->threads() : 1; }

/// What a tile costs.
struct TileNeeds {
  Window window{1, 1};
  std::size_t cell_bytes = 0;    ///< For each sample that the tile's windows reach.
  double work = 0;               ///< Multiply-adds for each result, or their like.
  std::optional<Window> size{};  ///< In pixels. By default it follows from the cache.
};

void share_tiles(Host* host, const Shape& out, const TileNeeds& needs,
                 const std::function<void(const Rect&, std::size_t)>& body);

/// Calls `body(room, tile)` for tiles of single slices that cover the output. Each thread has its own Room.
template <class Room, class Body>
void for_each_tile(Host* host, const Shape& out, const TileNeeds& needs, Body&& body) {
  std::vector<Room> rooms(most_workers(host));
  share_tiles(host, out, needs, [&](const Rect& tile, std::size_t worker) { body(rooms[worker], tile); });
}

/// Likewise, for work on single samples: `body(room, piece)` gets up to `piece_pixels` of one row.
template <class Room, class Body>
void share_pieces(Host& host, const Shape& shape, double work, Body&& body) {
  const Window size(piece_pixels,
                    static_cast<int>(divide_up(32 * piece_pixels, std::min(shape.width, piece_pixels))));
  for_each_tile<Room>(&host, shape, {.work = work, .size = size}, [&](Room& room, Rect tile) {
    for (std::size_t rows = std::exchange(tile.height, 1); rows > 0; --rows, ++tile.y) body(room, tile);
  });
}

/// Cells for loops that work in blocks.
template <class Cell>
class Cells {
 public:
  /// It only ever grows, and keeps no contents when it does.
  Cell* with_room_for(std::size_t count) {
    const std::size_t wanted = count + (loop_slack + alignment) / sizeof(Cell);
    if (cells_.size() < wanted) cells_.assign(wanted, Cell{});
    return data();
  }
  Cell* data() {
    const auto address = reinterpret_cast<std::uintptr_t>(cells_.data());
    return cells_.data() + (round_up(address, alignment) - address) / sizeof(Cell);
  }

 private:
  static constexpr std::size_t alignment = 64;
  std::vector<Cell> cells_;
};

}  // namespace clfilter::detail
