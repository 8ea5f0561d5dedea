// Arithmetic on regions.
#pragma once

#include <clfilter/plan.hpp>

#include "values/samples.hpp"

namespace clfilter::detail {

inline bool contains(const Region::Interval& outer, const Region::Interval& inner) {
  return outer.begin <= inner.begin && inner.end() <= outer.end();
}

inline bool contains(const Region& outer, const Region& inner) {
  return std::ranges::equal(outer.axes, inner.axes,
                            [](const auto& a, const auto& b) { return contains(a, b); });
}

/// The smallest region that holds both.
inline Region hull(Region a, const Region& b) {
  for (std::size_t axis = 0; axis < Region::axis_count; ++axis) {
    const Index begin = std::min(a.axes[axis].begin, b.axes[axis].begin);
    const Index end = std::max(a.axes[axis].end(), b.axes[axis].end());
    a.axes[axis] = {begin, static_cast<std::size_t>(end - begin)};
  }
  return a;
}

/// Of two that have pixels in common.
inline Region overlap_of(Region a, const Region& b) {
  for (std::size_t axis = 0; axis < Region::axis_count; ++axis) {
    const Index begin = std::max(a.axes[axis].begin, b.axes[axis].begin);
    a.axes[axis] = {begin,
                    static_cast<std::size_t>(std::min(a.axes[axis].end(), b.axes[axis].end()) - begin)};
  }
  return a;
}

/// Where `inner` lies in an image that holds `outer`.
inline Rect rect_within(const Region& outer, const Region& inner) {
  const auto first = [&](std::size_t axis) {
    return static_cast<std::size_t>(inner.axes[axis].begin - outer.axes[axis].begin);
  };
  return {first(0), first(1),           inner.axes[0].size, inner.axes[1].size,
          first(2), inner.axes[2].size, first(3),           inner.axes[3].size};
}

/// The shape of a region of an image.
inline Shape with_size(const Shape& shape, const Region& region) {
  return with_size(shape, rect_within(region, region));
}

}  // namespace clfilter::detail
