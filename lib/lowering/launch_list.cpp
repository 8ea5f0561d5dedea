#include "lowering/launch_list.hpp"

namespace clfilter::detail {

Grid Grid::over(const Plane& plane, const Schedule& schedule, double work) {
  const Shape& shape = plane.shape;
  // Moving a sample costs about as much as 16 multiply-adds.
  return Grid{divide_up(shape.row_samples(), schedule.group_length()),
              divide_up(shape.height, schedule.group_rows()),
              (work + 16) * static_cast<double>(shape.row_samples() * shape.height)}
      .through(shape);
}

Grid Grid::over_pixels(const Plane& plane, const Schedule& schedule, double work) {
  Grid grid = over(plane, schedule, work);
  grid.across = divide_up(plane.shape.width, schedule.group_length());
  return grid;
}

}  // namespace clfilter::detail
