// Where the pixels of a result lie in the image that it was made from.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace clfilter::detail {

/// Takes a position (x, y, z, 1) to another. Positions count pixels from an image's outer corner, so the
/// middle of its first pixel is at 0.5.
struct PixelMap {
  using Point = std::array<double, 3>;

  static PixelMap shifting(const Point& by);
  /// From a matrix whose positions count from the middle of the first pixel, as indices do.
  static PixelMap of_indices(const PixelMap& matrix);

  /// Undoes of_indices().
  PixelMap for_indices() const {
    return shifting({-0.5, -0.5, -0.5}).after(after(shifting({0.5, 0.5, 0.5})));
  }

  Point operator()(const Point& position) const;
  /// `first`, and then this.
  PixelMap after(const PixelMap& first) const;
  /// Nothing if it takes different positions to one.
  std::optional<PixelMap> inverse() const;
  /// Whether each axis depends on itself alone.
  bool is_diagonal() const;
  /// The length of a step of one pixel along an axis, where the source's pixels have these sizes. It is 0 if
  /// it depends on a size of 0, which is not known.
  double step_along(std::size_t axis, const Point& sizes) const;
  bool operator==(const PixelMap&) const = default;

  std::array<std::array<double, 4>, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
};

}  // namespace clfilter::detail
