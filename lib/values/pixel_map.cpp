#include "values/pixel_map.hpp"

#include <cmath>

namespace clfilter::detail {

PixelMap PixelMap::shifting(const Point& by) {
  PixelMap map;
  for (std::size_t axis = 0; axis < 3; ++axis) map.rows[axis][3] = by[axis];
  return map;
}

PixelMap PixelMap::of_indices(const PixelMap& matrix) {
  return shifting({0.5, 0.5, 0.5}).after(matrix).after(shifting({-0.5, -0.5, -0.5}));
}

PixelMap::Point PixelMap::operator()(const Point& position) const {
  Point moved{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [by_x, by_y, by_z, start] = rows[axis];
    moved[axis] = by_x * position[0] + by_y * position[1] + by_z * position[2] + start;
  }
  return moved;
}

PixelMap PixelMap::after(const PixelMap& first) const {
  PixelMap both;
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 4; ++column) {
      double sum = column == 3 ? rows[row][3] : 0;
      for (std::size_t k = 0; k < 3; ++k) sum += rows[row][k] * first.rows[k][column];
      both.rows[row][column] = sum;
    }
  }
  return both;
}

std::optional<PixelMap> PixelMap::inverse() const {
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    const auto at = [&](std::size_t down, std::size_t across) {
      return rows[(row + down) % 3][(column + across) % 3];
    };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  const double determinant =
      rows[0][0] * cofactor(0, 0) + rows[0][1] * cofactor(0, 1) + rows[0][2] * cofactor(0, 2);
  if (!std::isnormal(determinant)) return std::nullopt;
  PixelMap back;
  for (std::size_t down = 0; down < 3; ++down) {
    for (std::size_t across = 0; across < 3; ++across)
      back.rows[down][across] = cofactor(across, down) / determinant;
  }
  return back.after(shifting({-rows[0][3], -rows[1][3], -rows[2][3]}));
}

bool PixelMap::is_diagonal() const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (rows[axis][(axis + 1) % 3] != 0 || rows[axis][(axis + 2) % 3] != 0) return false;
  }
  return true;
}

double PixelMap::step_along(std::size_t axis, const Point& sizes) const {
  double squares = 0;
  for (std::size_t source = 0; source < 3; ++source) {
    if (rows[source][axis] != 0 && sizes[source] == 0) return 0;
    const double part = rows[source][axis] * sizes[source];
    squares += part * part;
  }
  return std::sqrt(squares);
}

}  // namespace clfilter::detail
