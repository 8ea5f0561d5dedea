#include "values/scan.hpp"

#include <algorithm>
#include <cmath>

namespace clfilter::detail {

double step_of(const Scan::Affine& affine, std::size_t axis) {
  double squares = 0;
  for (const auto& row : affine.rows) squares += row[axis] * row[axis];
  return std::sqrt(squares);
}

Scan scan_under(Scan scan, const PixelMap& to_source) {
  for (Scan::Affine* affine : {&scan.qform, &scan.sform})
    affine->rows = PixelMap{affine->rows}.after(to_source.for_indices()).rows;
  scan.acquisition = {};
  return scan;
}

void resize_voxels(Scan& scan, const PixelMap::Point& sizes) {
  for (Scan::Affine* affine : {&scan.qform, &scan.sform}) {
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      const double step = step_of(*affine, axis);
      if (step == 0 || sizes[axis] == 0) continue;
      for (auto& row : affine->rows) row[axis] *= sizes[axis] / step;
    }
  }
  scan.names_unit = true;
}

bool agree(const Scan::Affine& first, const Scan::Affine& second, const PixelMap::Point& size) {
  const double allowed = std::min({step_of(first, 0), step_of(first, 1), step_of(first, 2)}) / 100;
  for (std::size_t row = 0; row < first.rows.size(); ++row) {
    double apart = std::abs(first.rows[row][3] - second.rows[row][3]);
    for (std::size_t axis = 0; axis < size.size(); ++axis)
      apart += std::abs(first.rows[row][axis] - second.rows[row][axis]) * (size[axis] - 1);
    if (apart > allowed) return false;
  }
  return true;
}

}  // namespace clfilter::detail
