#include "primitives/window.hpp"

#include <utility>

namespace clfilter::detail {

Neighbourhood Neighbourhood::of(Window window, std::optional<Anchor> anchor, const Border& border) {
  require_valid(window);
  const Anchor given = moved_anchor(middle_of(window), anchor.value_or(middle_of(window)), window);
  return {window, border.mode() == Border::valid ? Anchor{} : given, border};
}

Neighbourhood Neighbourhood::along(std::size_t axis) const {
  if (axis == 0) return {{window.width, 1}, {anchor.x, 0}, border};
  if (axis == 1) return {{1, window.height}, {0, anchor.y}, border};
  return {{1, 1, window.depth}, {0, 0, anchor_z()}, border};
}

Halo Neighbourhood::halo(Anchor given) const {
  Halo halo{.edge = border.mode() == Border::wrap ? Halo::Edge::wraps : Halo::Edge::bounded};
  for (const auto& [axis, side, at] :
       {std::tuple(0, window.width, anchor.x), std::tuple(1, window.height, anchor.y),
        std::tuple(2, window.depth, anchor_z())}) {
    if (border.mode() == Border::valid) {
      halo.shrink[axis] = side - 1;
    } else {
      // A reflection turns what a window needs on one side to the other.
      halo.reach[axis] = std::max(at, side - 1 - at);
    }
  }
  if (border.mode() == Border::valid) halo.origin = along_axes(given);
  return halo;
}

Plane part_from(const Plane& plane, Anchor corner, const Shape& result) {
  if (has_same_size(plane.shape, result)) return plane;
  const auto place = [](int at) { return static_cast<std::size_t>(at); };
  return plane.crop({place(corner.x), place(corner.y), result.width, result.height,
                     place(corner.z.value_or(0)), result.depth});
}

bool is_all_rim(const Neighbourhood& around, const Shape& in) {
  const Window window = around.window;
  return around.border.mode() == Border::keep &&
         (std::cmp_less(in.width, window.width) || std::cmp_less(in.height, window.height) ||
          std::cmp_less(in.depth, window.depth));
}

}  // namespace clfilter::detail
