#include "context/schedule.hpp"

#include <algorithm>

namespace clfilter::detail {

std::vector<std::string_view> catalogue(const Traits& traits) {
  std::vector<std::string_view> names{
      "direct-1x1-64x4", "walk-1x4-64x2",   "walk-1x16-32x1", "walk-4x1-128x1",  "walk-4x2-64x2",
      "walk-4x4-64x4",   "walk-4x8-32x4",   "walk-8x8-32x4",  "walk-4x32-128x1", "walk-4x64-128x1",
      "walk-8x128-64x1", "walk-16x64-32x1", "tile-1x4-32x4",  "tile-4x4-32x4",   "tile-4x4-32x8",
      "tile-4x8-16x8",   "tile-12x1-16x16", "tile-28x1-8x16", "tile-8x8-16x8"};
  if (traits.vector_bytes != 0) {
    names.insert(names.end(), {"direct-vx1-64", "walk-vx4-64", "walk-vx16-64", "strip-vx4-16", "strip-vx5-64",
                               "strip-vx4-128"});
  }
  return names;
}

Schedule Schedule::named(std::string_view name, const Traits& traits, std::size_t real_size) {
  constexpr std::array<std::string_view, 4> methods{"direct", "walk", "tile", "strip"};
  const auto number = [](std::string_view text) { return to_number<int>(text).value(); };
  const auto parts = split(name, '-');
  const auto block = split(parts.at(1), 'x');
  const auto group = split(parts.at(2), 'x');

  Schedule schedule{.name = name,
                    .method = static_cast<Method>(std::ranges::find(methods, parts[0]) - methods.begin()),
                    .rows = number(block.at(1))};
  if (block[0] == "v") {
    schedule.lanes = static_cast<int>(traits.vector_bytes / real_size);
    schedule.sweep = number(group[0]);
  } else {
    schedule.cols = number(block[0]);
    schedule.group_x = number(group[0]);
    schedule.group_y = number(group.at(1));
  }
  return schedule;
}

int Schedule::pack(std::size_t size) const { return std::min(cols & -cols, static_cast<int>(16 / size)); }

bool Schedule::suits(std::initializer_list<std::reference_wrapper<const Plane>> planes) const {
  return cols == 1 || std::ranges::all_of(planes, [](const Plane& plane) { return plane.aligned(); });
}

Schedule Schedule::flattened() const {
  Schedule flat = *this;
  flat.group_x *= group_y;
  flat.group_y = flat.rows = 1;
  return flat;
}

Schedule Schedule::shrunk(std::size_t limit) const {
  Schedule small = *this;
  while (small.group() > std::max<std::size_t>(limit, 1))
    (small.group_y > 1 ? small.group_y : small.group_x) /= 2;
  return small;
}

Constants Schedule::constants() const {
  Constants all;
  all.set("LANES", lanes).set("COLS", cols).set("ROWS", rows);
  return all.set("GROUP_X", group_x).set("GROUP_Y", group_y).set("SWEEP", sweep);
}

}  // namespace clfilter::detail
