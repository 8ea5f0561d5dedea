// Takes away the background that a ball finds when it rolls beneath the image (Sternberg 1983).

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/registry.hpp"
#include "values/windows.hpp"

namespace clfilter::detail {
namespace {

/// The settings of an erosion by the ball's top. Its height is its radius along X, in the samples' units.
Settings ball_of(const PerAxis<double>& radii) {
  const auto side = [&](std::size_t axis) {
    return 2 * static_cast<int>(std::min<double>(radii[axis], most_side)) + 1;
  };
  const Window size(side(0), side(1), side(2));
  require_dense(size);
  std::vector<double> heights;
  std::vector<double> marks;
  for (int k = 0; k < area_of(size); ++k) {
    const std::array offsets{k % size.width - size.width / 2, k / size.width % size.height - size.height / 2,
                             k / size.width / size.height - size.depth / 2};
    double square = radii[0] * radii[0];
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      const double distance = offsets[axis] == 0 ? 0 : offsets[axis] * (radii[0] / radii[axis]);
      square -= distance * distance;
    }
    marks.push_back(square >= 0 ? 1 : 0);
    heights.push_back(square >= 0 ? std::sqrt(square) - radii[0] : 0);
  }
  return {{"heights", Kernel(size, std::move(heights))},
          {"window", Kernel(size, std::move(marks))},
          {"alpha", "separate"}};
}

void plan_rolling_ball(GraphBuilder& builder, const Settings& settings) {
  const PerAxis<double> radii =
      along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "radius"));
  if (radii[0] == 0) throw InvalidArgument("the ball's radius along X must be above 0");
  const ImageNumber image = builder.current();
  builder.keep_for_later(image);
  const Alpha alpha = alpha_in(settings);
  if (heeds_alpha(builder, alpha)) hide_colours(builder, NAN);
  builder.add_early([&] { plan_as(builder, "erode_heights", ball_of(radii)); });
  const Expression own = second_sample();
  add_expression(builder, "rolling ball", keeping_alpha(builder, alpha, own - first_sample(), own), image,
                 builder.result_type(builder.real()));
  if (heeds_alpha(builder, alpha)) hide_colours(builder, 0);
}

}  // namespace

Descriptor describe_rolling_ball() {
  return {{.name = "rolling_ball",
           .option = "--rolling-ball",
           .summary = "Remove a smooth background, which a ball finds by rolling under the image",
           .effect = {Levels::differences},
           .argument = Parameter{"radius", Kind::sigma, "R",
                                 "In pixels, or with a unit; RxRx0 takes each slice of a volume on its own"},
           .options = {alpha_option()},
           .checks = {{"small", with({{"radius", 3.5}}), {layout(SampleType::u8, 2, true)}}}},
          plan_rolling_ball};
}

}  // namespace clfilter::detail
