#include "methods/common/cpu_strips.hpp"

#include "methods/profile.hpp"

namespace clfilter::detail {

CpuStrips::CpuStrips(const Target& target, const Extent& extent, Window window, int widest, int unit,
                     int tallest) {
  const std::size_t cores = target.compute_units();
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

Work strip_work(const Target& target, std::string name, SampleType real, ProgramSource source) {
  return {std::move(name), real, default_schedules(target, &Profile::tiles),
          [same = std::move(source)](const Schedule& schedule) {
            return ScheduledSource{schedule, same};
          },
          false};
}

std::shared_ptr<Buffer> allocate_slots(Lowering& lowering, Grid& grid, std::size_t slot_bytes) {
  grid.slots = lowering.how_many_to_spare(std::min(grid.groups(), 4 * lowering.compute_units()), slot_bytes);
  return lowering.allocate(grid.slots * slot_bytes);
}

}  // namespace clfilter::detail
