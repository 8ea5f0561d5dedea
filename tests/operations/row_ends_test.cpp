// Where a row ends within a vector or a block, and the border takes over.

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

/// Up to two vectors of bytes, and so several of floats. Sizes and borders build no further programs.
void check_every_width(SampleType type, int channels, const std::function<Pipeline(Border)>& steps_under) {
  const std::vector<Border> borders{Border::clamp, Border::symmetric, Border::reflect101, Border::wrap,
                                    Border::constant(7)};
  for (std::size_t width = 1; width <= 132U / channels; ++width) {
    const Image in = random_image({width, 3, channels, type}, width);
    for (const Border& border : borders) {
      CAPTURE(width);
      CAPTURE(border.mode());
      const Pipeline steps = steps_under(border);
      REQUIRE(same(steps.run(device(), in), steps.run(reference(), in)));
    }
  }
}

TEST_CASE("sums are right to the end of a row of any width") {
  for (const Kernel& weights : {Kernel::gaussian(1), Kernel::gaussian(8)}) {
    const auto steps_under = [&](Border border) { return Pipeline().correlate(weights, {.border = border}); };
    check_every_width(f32, 1, steps_under);
    check_every_width(u8, 3, steps_under);
  }
}

TEST_CASE("ranks are right to the end of a row of any width") {
  check_every_width(u8, 1, [](Border border) {
    return Pipeline().median({4, 3}, {.border = border, .anchor = Anchor{0, 1}});
  });
  check_every_width(u8, 1, [](Border border) { return Pipeline().erode({11, 3}, {.border = border}); });
}

}  // namespace
}  // namespace clfilter::test
