#include "lowering/schedule.hpp"

#include <algorithm>

namespace clfilter::detail {

std::string Schedule::name() const {
  const char* pattern_name =
      std::array{"direct", "walk", "tile", "strip"}.at(static_cast<std::size_t>(pattern));
  if (uses_vectors) return cat(pattern_name, "-vx", rows, "-", sweep);
  return cat(pattern_name, "-", cols, "x", rows, "-", group_x, "x", group_y);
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
