#include "methods/common/window.hpp"

#include "graph/region.hpp"
#include "methods/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

int samples_of(std::size_t pixels, int channels, int unit) {
  return static_cast<int>(round_up(pixels * channels, unit));
}

}  // namespace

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

Plane padded_copy(Lowering& lowering, SampleType real, const Plane& in, const Neighbourhood& around,
                  const Shape& result, int spare_rows) {
  const Window size = around.window;
  const Rect reached{1, 0, result.width + size.width - 1, result.height + size.height - 1};
  constexpr int spare_pixels = 18;  // One before each row, and room for the widest vector after it.
  Shape shape = with_type(with_size(result, reached.width + spare_pixels, reached.height + spare_rows), real);
  shape.depth += size.depth - 1;
  const Plane out = lowering.allocate(shape);
  const auto source = [&](const Schedule& schedule) {
    return ScheduledSource{schedule,
                           {"pad", {"common/border.cl", "program/pad.cl"}, sample_constants(in, out)}};
  };
  const ScheduledProgram pad =
      lowering.program_for({"", real, default_schedules(lowering, &Profile::unaligned), source});
  Arguments arguments = bordered_input(real, in, around.border).plane(out);
  arguments.int32((around.anchor.x + 1) * in.shape.channels).int32(around.anchor.y).int32(around.anchor_z());
  lowering.launch(pad, Grid::over(out, pad.schedule, 8), std::move(arguments));
  return out.crop(reached);
}

void keep_rim(Lowering& lowering, SampleType real, const Neighbourhood& around, const Plane& in,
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
      convert(lowering, real, in.crop(rect_within(whole, rim)).loose(),
              out.crop(rect_within(whole, rim)).loose());
    }
  }
}

}  // namespace clfilter::detail
