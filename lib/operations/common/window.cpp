#include "operations/common/window.hpp"

#include <utility>

#include "graph/region.hpp"
#include "operations/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

int samples_of(std::size_t pixels, int channels, int unit) {
  return static_cast<int>(round_up(pixels * channels, unit));
}

}  // namespace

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

Margins::Margins(const Neighbourhood& around, int channels, int unit)
    : left(samples_of(around.anchor.x, channels, unit)),
      right(samples_of(around.window.width - 1 - around.anchor.x, channels, unit)) {}

Constants sample_constants(const Plane& in, const Plane& out) {
  Constants constants;
  constants.set("CHANNELS", in.shape.channels).set("IN_TYPE", in.shape.type).set("OUT_TYPE", out.shape.type);
  return constants;
}

Constants window_constants(const Neighbourhood& around, const Margins& margins, const Plane& in,
                           const Plane& out) {
  Constants constants = sample_constants(in, out);
  constants.set("WIDTH", around.window.width)
      .set("HEIGHT", around.window.height)
      .set("DEPTH", around.window.depth);
  constants.set("ANCHOR_X", around.anchor.x)
      .set("ANCHOR_Y", around.anchor.y)
      .set("ANCHOR_Z", around.anchor_z());
  constants.set("LEFT", margins.left).set("RIGHT", margins.right);
  return constants;
}

Arguments bordered_input(SampleType real, const Plane& in, const Border& border) {
  Arguments arguments(real);
  arguments.plane(in).int32(border.mode()).sample(border.value(), in.shape.type);
  return arguments;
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

void keep_rim(Session& session, SampleType real, const Neighbourhood& around, const Plane& in,
              const Plane& out) {
  if (around.border.mode() != Border::keep) return;
  const Region whole = Region::whole(in.shape);
  const std::array sides{around.window.width, around.window.height, around.window.depth};
  const std::array anchor{around.anchor.x, around.anchor.y, around.anchor_z()};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const std::size_t size = whole.axes[axis].size;
    const std::size_t before = std::min<std::size_t>(anchor[axis], size);
    const std::size_t after = std::min<std::size_t>(sides[axis] - 1 - anchor[axis], size - before);
    for (const Region::Interval& edge :
         {Region::Interval{0, before}, {static_cast<Index>(size - after), after}}) {
      if (edge.size == 0) continue;
      Region rim = whole;
      rim.axes[axis] = edge;
      // As unaligned planes all sides take the same program, whatever the image's size.
      convert(session, real, in.crop(rect_within(whole, rim)).loose(),
              out.crop(rect_within(whole, rim)).loose());
    }
  }
}

}  // namespace clfilter::detail
