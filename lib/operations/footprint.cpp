#include "operations/footprint.hpp"

#include "operations/add.hpp"

namespace clfilter::detail {
namespace {

int samples_of(std::size_t pixels, int channels, int unit) {
  return static_cast<int>(round_up(pixels * channels, unit));
}

}  // namespace

Footprint Footprint::of(Window window, std::optional<Anchor> anchor, const Border& border) {
  require_valid(window);
  const Anchor given = anchor.value_or(Anchor{window.width / 2, window.height / 2});
  require_inside(given, window);
  return {window, border.mode() == Border::valid ? Anchor{} : given, border};
}

Reach Footprint::reach() const {
  Reach reach{.edge = border.mode() == Border::wrap ? Reach::Edge::wraps : Reach::Edge::bounded};
  if (border.mode() == Border::valid) {
    reach.shrink_x = window.width - 1;
    reach.shrink_y = window.height - 1;
  } else {
    // A reflection turns what a window needs on one side to the other.
    reach.x = std::max(anchor.x, window.width - 1 - anchor.x);
    reach.y = std::max(anchor.y, window.height - 1 - anchor.y);
  }
  return reach;
}

Margins::Margins(const Footprint& footprint, int channels, int unit)
    : left(samples_of(footprint.anchor.x, channels, unit)),
      right(samples_of(footprint.window.width - 1 - footprint.anchor.x, channels, unit)) {}

Constants window_constants(const Footprint& footprint, const Margins& margins, const Plane& in,
                           const Plane& out) {
  Constants constants;
  constants.set("CHANNELS", in.shape.channels);
  constants.set("IN_SIZE", size_of(in.shape.type)).set("OUT_SIZE", size_of(out.shape.type));
  constants.set("WIDTH", footprint.window.width).set("HEIGHT", footprint.window.height);
  constants.set("ANCHOR_X", footprint.anchor.x).set("ANCHOR_Y", footprint.anchor.y);
  return constants.set("LEFT", margins.left).set("RIGHT", margins.right);
}

Arguments bordered_input(SampleType real, const Plane& in, const Border& border) {
  return Arguments(real).plane(in).int32(border.mode()).real(border.value());
}

void keep_rim(Session& session, SampleType real, const Footprint& footprint, const Plane& in,
              const Plane& out) {
  if (footprint.border.mode() != Border::keep) return;
  const std::size_t width = in.shape.width;
  const std::size_t height = in.shape.height;
  const std::size_t left = std::min<std::size_t>(footprint.anchor.x, width);
  const std::size_t right = std::min<std::size_t>(footprint.window.width - 1 - footprint.anchor.x, width);
  const std::size_t top = std::min<std::size_t>(footprint.anchor.y, height);
  const std::size_t bottom = std::min<std::size_t>(footprint.window.height - 1 - footprint.anchor.y, height);
  for (const Rect& side : {Rect{0, 0, width, top}, Rect{0, height - bottom, width, bottom},
                           Rect{0, 0, left, height}, Rect{width - right, 0, right, height}}) {
    if (side.width == 0 || side.height == 0) continue;
    // As unaligned planes all four sides take the same program, whatever the image's size.
    convert(session, real, in.crop(side).loose(), out.crop(side).loose());
  }
}

}  // namespace clfilter::detail
