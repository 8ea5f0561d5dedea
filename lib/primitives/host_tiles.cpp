#include "primitives/host_tiles.hpp"

#include "platform/threads.hpp"

namespace clfilter::detail {
namespace {

/// It fits the second cache of most processors.
constexpr std::size_t tile_cache_bytes = std::size_t{256} << 10;
/// Starting a thread takes about as long as so many multiply-adds.
constexpr double work_of_a_thread = 2e6;
/// A run can be cancelled only between tiles.
constexpr double most_work_in_tile = 2e9;

/// In pixels. Each side is at least twice the window's, so that little is read twice.
std::array<std::size_t, 2> cached_tile(const Shape& out, const TileNeeds& needs) {
  const std::size_t beside = needs.window.width - 1;
  const std::size_t below = needs.window.height - 1;
  const std::size_t pixel_bytes = needs.cell_bytes * out.channels;
  const std::size_t pixels = tile_cache_bytes / pixel_bytes / needs.window.depth;
  const std::size_t width =
      std::min(out.width, std::max({pixels / (1 + 4 * below), 2 * beside, 1024 / pixel_bytes}));
  const std::size_t rows = pixels / (width + beside);
  return {width, std::max({rows - std::min(rows, below), 2 * below, std::size_t{1}})};
}

}  // namespace

void share_tasks(Host* host, std::size_t tasks, double work_each, std::size_t bytes_each,
                 const std::function<void(std::size_t, std::size_t)>& body) {
  const auto that_pay =
      static_cast<std::size_t>(std::min(work_each * static_cast<double>(tasks) / work_of_a_thread, 1e6));
  const std::size_t with_room =
      host != nullptr ? host->spare_bytes() / std::max<std::size_t>(bytes_each, 1) : 1;
  const std::size_t workers = std::max<std::size_t>(std::min({most_workers(host), that_pay, with_room}), 1);
  const auto run_task = [&](std::size_t task, std::size_t worker) {
    body(task, worker);
    if (worker == 0 && host != nullptr)
      host->advance(work_each, static_cast<double>(task + 1) / static_cast<double>(tasks));
  };
  in_parallel(tasks, run_task, workers);
}

void share_tiles(Host* host, const Shape& out, const TileNeeds& needs,
                 const std::function<void(const Rect&, std::size_t)>& body) {
  const Window window = needs.window;
  std::array<std::size_t, 2> size =
      needs.size ? std::array<std::size_t, 2>{static_cast<std::size_t>(needs.size->width),
                                              static_cast<std::size_t>(needs.size->height)}
                 : cached_tile(out, needs);
  size = {std::min(size[0], out.width), std::min(size[1], out.height)};
  const auto bytes = [&] {
    return (size[0] + window.width - 1) * (size[1] + window.height - 1) * window.depth * out.channels *
           needs.cell_bytes;
  };
  const auto work = [&] { return needs.work * static_cast<double>(size[0] * size[1] * out.channels); };
  const auto count = [&] {
    return divide_up(out.width, size[0]) * divide_up(out.height, size[1]) * out.slices();
  };
  // Where memory is short, one thread still takes a tile of the cache's size, or the smallest that there is.
  const std::size_t room =
      std::max(host != nullptr ? host->spare_bytes() / host->threads() : SIZE_MAX, tile_cache_bytes);
  const auto leaves_threads_idle = [&] {
    return count() < 2 * most_workers(host) && work() > 4 * work_of_a_thread;
  };
  while ((size[0] > 64 || size[1] > 1) &&
         (bytes() > room || work() > most_work_in_tile || leaves_threads_idle())) {
    // The side that is longer for its window is halved.
    const bool cuts_width =
        size[0] > 64 && (size[1] == 1 || size[0] / (window.width + 64) > size[1] / window.height);
    size[cuts_width ? 0 : 1] = divide_up(size[cuts_width ? 0 : 1], 2);
  }
  const std::size_t across = divide_up(out.width, size[0]);
  const std::size_t down = divide_up(out.height, size[1]);
  size = {divide_up(out.width, across), divide_up(out.height, down)};
  share_tasks(host, across * down * out.slices(), work(), bytes(), [&](std::size_t task, std::size_t worker) {
    const std::size_t x = task % across * size[0];
    const std::size_t y = task / across % down * size[1];
    const std::size_t slice = task / across / down;
    body({x, y, std::min(size[0], out.width - x), std::min(size[1], out.height - y), slice % out.depth, 1,
          slice / out.depth, 1},
         worker);
  });
}

}  // namespace clfilter::detail
