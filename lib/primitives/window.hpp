// What all primitives on windows share.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// The pixels that an output pixel depends on.
struct Neighbourhood {
  /// Checks the window and the anchor. Under `valid` the anchor is the window's corner, wherever it was.
  static Neighbourhood of(Window window, std::optional<Anchor> anchor, const Border& border);

  /// `given` is the anchor that of() was given, for Halo::origin.
  Halo halo(Anchor given = {}) const;
  std::int64_t area() const { return area_of(window); }
  int anchor_z() const { return anchor.z.value_or(0); }
  /// Its part along one axis, and its part within a slice.
  Neighbourhood along(std::size_t axis) const;
  Neighbourhood in_slice() const { return {{window.width, window.height}, {anchor.x, anchor.y}, border}; }
  /// For planes that are Plane::with_z_down().
  Neighbourhood with_z_down() const {
    return {{window.width, window.depth, window.height}, {anchor.x, anchor_z(), anchor.y}, border};
  }

  Window window;
  Anchor anchor;
  Border border;
};

inline PerAxis<std::size_t> along_axes(Anchor anchor) {
  return {static_cast<std::size_t>(anchor.x), static_cast<std::size_t>(anchor.y),
          static_cast<std::size_t>(anchor.z.value_or(0))};
}

/// Under `valid`: where the result's first pixel lies in the input, after so many steps with this anchor.
inline Anchor moved_by_steps(Anchor anchor, std::int64_t steps) {
  const auto times = [&](int place) {
    return static_cast<int>(place * std::min<std::int64_t>(steps, INT32_MAX));
  };
  return {times(anchor.x), times(anchor.y), times(anchor.z.value_or(0))};
}

/// A window with a depth and a single row is flat once Z is turned down, and then has more and faster
/// schedules.
constexpr bool is_best_with_z_down(Window window) { return window.depth > 1 && window.height == 1; }

/// The part of a plane from `corner` on that is as large as `result`. All of it if that is no smaller.
Plane part_from(const Plane& plane, Anchor corner, const Shape& result);

/// Whether the border is `keep` and no pixel has a whole window, so that the input is only copied.
bool is_all_rim(const Neighbourhood& around, const Shape& in);

}  // namespace clfilter::detail
