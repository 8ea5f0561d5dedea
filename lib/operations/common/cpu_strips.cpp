#include "operations/common/cpu_strips.hpp"

namespace clfilter::detail {

CpuStrips::CpuStrips(const Session& session, const Extent& extent, Window window, int widest, int unit,
                     int tallest) {
  const std::size_t cores = session.compute_units();
  const std::size_t fewest_across = divide_up(extent.width, widest);
  const std::size_t fewest_down = divide_up(extent.height, std::max(tallest, 8 * window.height));
  // What starting a row is worth, in samples. Cores side by side also fetch each other's cache lines ahead.
  constexpr std::size_t row_cost = 256;
  std::size_t least = SIZE_MAX;
  for (std::size_t parts = fewest_across; parts < fewest_across + std::min<std::size_t>(cores, 8); ++parts) {
    const std::size_t columns = round_up(divide_up(extent.width, parts), unit);
    const std::size_t each_row = divide_up(extent.width, columns) * extent.count;
    for (const std::size_t cuts :
         {fewest_down, round_up(fewest_down, divide_up(cores, each_row)), round_up(fewest_down, cores)}) {
      const std::size_t rows = divide_up(extent.height, cuts);
      const std::size_t time =
          divide_up(each_row * cuts, cores) * (columns + window.width + row_cost) * (rows + window.height);
      if (time < least)
        std::tie(least, width, height) = std::tuple(time, static_cast<int>(columns), static_cast<int>(rows));
    }
  }
  across = divide_up(extent.width, width);
  down = divide_up(extent.height, height);
}

Work only_on_cpus(std::string name, SampleType real, decltype(Work::source_for) source_for) {
  return {std::move(name), real, {one_per_tile}, {}, {}, std::move(source_for), false};
}

std::shared_ptr<Buffer> allocate_slots(Session& session, Grid& grid, std::size_t slot_bytes) {
  grid.slots = session.how_many_to_spare(std::min(grid.groups(), 4 * session.compute_units()), slot_bytes);
  return session.allocate(grid.slots * slot_bytes);
}

}  // namespace clfilter::detail
