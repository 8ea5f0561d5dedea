#include "operations/common/window.hpp"

#include "operations/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

int samples_of(std::size_t pixels, int channels, int unit) {
  return static_cast<int>(round_up(pixels * channels, unit));
}

}  // namespace

Neighbourhood Neighbourhood::of(Window window, std::optional<Anchor> anchor, const Border& border) {
  require_valid(window);
  const Anchor given = anchor.value_or(Anchor{window.width / 2, window.height / 2});
  require_inside(given, window);
  return {window, border.mode() == Border::valid ? Anchor{} : given, border};
}

Halo Neighbourhood::halo() const {
  Halo halo{.edge = border.mode() == Border::wrap ? Halo::Edge::wraps : Halo::Edge::bounded};
  for (const auto& [axis, side, at] :
       {std::tuple(0, window.width, anchor.x), std::tuple(1, window.height, anchor.y)}) {
    if (border.mode() == Border::valid) {
      halo.shrink[axis] = side - 1;
    } else {
      // A reflection turns what a window needs on one side to the other.
      halo.reach[axis] = std::max(at, side - 1 - at);
    }
  }
  return halo;
}

Margins::Margins(const Neighbourhood& around, int channels, int unit)
    : left(samples_of(around.anchor.x, channels, unit)),
      right(samples_of(around.window.width - 1 - around.anchor.x, channels, unit)) {}

Constants sample_constants(const Plane& in, const Plane& out) {
  return Constants()
      .set("CHANNELS", in.shape.channels)
      .set("IN_TYPE", in.shape.type)
      .set("OUT_TYPE", out.shape.type);
}

Constants window_constants(const Neighbourhood& around, const Margins& margins, const Plane& in,
                           const Plane& out) {
  Constants constants = sample_constants(in, out);
  constants.set("WIDTH", around.window.width).set("HEIGHT", around.window.height);
  constants.set("ANCHOR_X", around.anchor.x).set("ANCHOR_Y", around.anchor.y);
  return constants.set("LEFT", margins.left).set("RIGHT", margins.right);
}

Arguments bordered_input(SampleType real, const Plane& in, const Border& border) {
  return Arguments(real).plane(in).int32(border.mode()).real(border.value());
}

void keep_rim(Session& session, SampleType real, const Neighbourhood& around, const Plane& in,
              const Plane& out) {
  if (around.border.mode() != Border::keep) return;
  const std::size_t width = in.shape.width;
  const std::size_t height = in.shape.height;
  const std::size_t left = std::min<std::size_t>(around.anchor.x, width);
  const std::size_t right = std::min<std::size_t>(around.window.width - 1 - around.anchor.x, width);
  const std::size_t top = std::min<std::size_t>(around.anchor.y, height);
  const std::size_t bottom = std::min<std::size_t>(around.window.height - 1 - around.anchor.y, height);
  for (const Rect& side : {Rect{0, 0, width, top}, Rect{0, height - bottom, width, bottom},
                           Rect{0, 0, left, height}, Rect{width - right, 0, right, height}}) {
    if (side.width == 0 || side.height == 0) continue;
    // As unaligned planes all four sides take the same program, whatever the image's size.
    convert(session, real, in.crop(side).loose(), out.crop(side).loose());
  }
}

}  // namespace clfilter::detail
