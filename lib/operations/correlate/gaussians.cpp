// The steps that are made of Gaussians: derivatives, the unsharp mask, and a difference of two.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

Kernel gaussian_of(const PerAxis<double>& sigmas, std::optional<Window> size = {}) {
  return Kernel::gaussian_by_axis({sigmas[0], sigmas[1], sigmas[2]}, size);
}

/// Adds a sum of `image`, and makes it the result so far.
ImageNumber add_sum(GraphBuilder& builder, const char* name, ImageNumber image, const Kernel& kernel,
                    const Settings& settings, Alpha alpha) {
  builder.go_on_from(image);
  plan_sum(builder, kernel,
           {.name = name, .border = setting<Border>(settings, "border"), .alpha = alpha, .ends_step = false});
  return builder.current();
}

/// Ends a step that has replaced `before` by something else than a picture.
void end_with_alpha_of(GraphBuilder& builder, const char* name, const Settings& settings, ImageNumber before,
                       Anchor corner) {
  keep_rim_of(builder, before, {2 * corner.x + 1, 2 * corner.y + 1, 2 * corner.z.value_or(0) + 1},
              setting<Border>(settings, "border"));
  const SampleType type = builder.result_type(builder.real());
  if (!heeds_alpha(builder, alpha_in(settings)))
    return add_expression(builder, name, first_sample(), {}, type);
  add_expression(builder, name, keeping_alpha(builder, Alpha::keep, first_sample(), second_sample()),
                 part_under(builder, before, corner), type);
}

/// With an order for each of X, Y and Z.
Kernel derivative_of(const PerAxis<double>& sigmas, const PerAxis<double>& orders) {
  const auto line = [&](std::size_t axis) {
    if (orders[axis] > 0 && sigmas[axis] == 0)
      throw InvalidArgument(
          cat("a derivative along ", "XYZ"[axis], " needs that axis, and a sigma above 0 for it"));
    return sigmas[axis] == 0
               ? std::vector{1.0}
               : Kernel::gaussian_derivative(sigmas[axis], static_cast<int>(orders[axis])).weights();
  };
  return Kernel::outer_product(line(1), line(0), line(2));
}

void check_orders(const Settings& settings) {
  for (const double order :
       optional_setting<std::vector<double>>(settings, "order").value_or(std::vector<double>{})) {
    if (order != std::floor(order) || order > 16)
      throw InvalidArgument(Message()
                            << Mention{"order"} << cat(": each is a whole number from 0 to 16, not ", order));
  }
}

/// Has an integer result checked for clipping, since half of a derivative's values are negative.
void mean_a_derivative(GraphBuilder& builder) {
  builder.meaning = builder.meaning.after({Levels::differences});
  builder.expect_clipping(false);
}

void plan_gaussian(GraphBuilder& builder, const Settings& settings) {
  const PerAxis<double> orders = along_axes_of(
      builder.shape(), optional_setting<std::vector<double>>(settings, "order").value_or(std::vector{0.0}));
  const Kernel kernel =
      derivative_of(along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "sigma")), orders);
  orders != PerAxis<double>{} ? mean_a_derivative(builder) : builder.refuse_mixing_labels();
  plan_sum(builder, kernel,
           {.name = "gaussian", .border = setting<Border>(settings, "border"), .alpha = alpha_in(settings)});
}

void plan_laplace(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber image = builder.current();
  const PerAxis<double> sigmas =
      along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "sigma"));
  if (sigmas == PerAxis<double>{})
    throw InvalidArgument("laplace needs a sigma above 0; without smoothing, use the weights 'laplacian'");
  mean_a_derivative(builder);
  std::optional<ImageNumber> total;
  Anchor corner;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    if (sigmas[axis] == 0) continue;
    PerAxis<double> orders{};
    orders[axis] = 2;
    const Kernel derivative = derivative_of(sigmas, orders);
    corner = derivative.anchor();
    add_sum(builder, "laplace", image, derivative, settings,
            heeds_alpha(builder, alpha_in(settings)) ? Alpha::keep : Alpha::separate);
    if (total) add_expression(builder, "laplace", first_sample() + second_sample(), total, builder.real());
    total = builder.current();
  }
  end_with_alpha_of(builder, "laplace", settings, image, corner);
}

void plan_unsharp(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber image = builder.current();
  const Kernel blur =
      gaussian_of(along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "sigma")));
  const Alpha alpha = alpha_in(settings);
  // The colour of transparent pixels would otherwise show as a fringe.
  add_sum(builder, "unsharp", image, blur, settings, alpha);
  const double amount = require_finite(setting<double>(settings, "amount"), "the amount", builder.real());
  const Expression sharp = second_sample();
  add_expression(builder, "unsharp",
                 keeping_alpha(builder, alpha, multiply_add(amount, sharp - first_sample(), sharp), sharp),
                 part_under(builder, image, blur.anchor()), builder.result_type(builder.real()));
}

/// A line that smooths along one axis, and one that takes the derivative along it.
struct AxisWeights {
  static AxisWeights sobel() { return {{1, 2, 1}, {-1, 0, 1}}; }
  static AxisWeights gaussian(double sigma) {
    AxisWeights weights{gaussian_of({sigma, 0, 0}).weights(), {}};
    const auto radius = std::ssize(weights.smooth) / 2;
    for (Index k = -radius; k <= radius; ++k)
      weights.slope.push_back(weights.smooth[k + radius] * static_cast<double>(k) / sigma / sigma);
    return weights;
  }

  std::vector<double> smooth{1};
  std::vector<double> slope{};  ///< Empty for an axis that takes no part.
};

void plan_gradient(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber image = builder.current();
  const auto& given = setting<std::vector<double>>(settings, "sigma");
  const bool is_sobel = std::ranges::max(given) == 0;
  const PerAxis<double> sigmas = along_axes_of(builder.shape(), is_sobel ? std::vector{1.0} : given);
  std::array<AxisWeights, filtered_axes> weights;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    if (sigmas[axis] > 0)
      weights[axis] = is_sobel ? AxisWeights::sobel() : AxisWeights::gaussian(sigmas[axis]);
  }

  std::optional<ImageNumber> squares;
  Anchor corner;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    if (weights[axis].slope.empty()) continue;
    const auto line = [&](std::size_t along) {
      return along == axis ? weights[along].slope : weights[along].smooth;
    };
    const Kernel derivative = Kernel::outer_product(line(1), line(0), line(2));
    corner = derivative.anchor();
    add_sum(builder, "gradient", image, derivative, settings,
            heeds_alpha(builder, alpha_in(settings)) ? Alpha::keep : Alpha::separate);
    const Expression x = first_sample();
    add_expression(builder, "gradient", squares ? multiply_add(x, x, second_sample()) : x * x, squares,
                   builder.real());
    squares = builder.current();
  }
  add_expression(builder, "gradient", Expression(Operator::square_root, {first_sample()}), {},
                 builder.real());
  end_with_alpha_of(builder, "gradient", settings, image, corner);
}

void plan_dog(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber image = builder.current();
  const auto sigmas = sigmas_in(settings.at("sigmas"));
  const PerAxis<double> first = along_axes_of(builder.shape(), sigmas[0]);
  const PerAxis<double> second = along_axes_of(builder.shape(), sigmas[1]);
  // The narrower comes last, because the difference is likelier to join its launch.
  const bool starts_narrow = first < second;
  const Kernel wide = gaussian_of(starts_narrow ? second : first);
  const Kernel narrow = gaussian_of(starts_narrow ? first : second);
  if (setting<Border>(settings, "border").mode() == Border::valid &&
      (narrow.size().height > wide.size().height || narrow.size().depth > wide.size().depth))
    throw InvalidArgument("under the border 'valid', one Gaussian of dog must be the wider along all axes");
  const Alpha alpha = alpha_in(settings);
  const ImageNumber widely = add_sum(builder, "dog", image, wide, settings, alpha);
  const ImageNumber narrowly = add_sum(builder, "dog", image, narrow, settings, alpha);
  const Anchor outer = wide.anchor();
  const Anchor inner = narrow.anchor();
  builder.go_on_from(widely);
  builder.go_on_from(part_under(
      builder, narrowly, {outer.x - inner.x, outer.y - inner.y, outer.z.value_or(0) - inner.z.value_or(0)}));
  const double sign = starts_narrow ? 1 : -1;
  add_expression(builder, "dog", weighted_pair(sign, -sign), widely, builder.real());
  end_with_alpha_of(builder, "dog", settings, image, outer);
}

Parameter sigma_argument() {
  return {"sigma", Kind::sigma, "SIGMA",
          "In pixels, or with a unit as in 1.5um; SXxSY or SXxSYxSZ gives one for each axis"};
}

}  // namespace

Descriptor describe_gaussian() {
  return {
      {.name = "gaussian",
       .option = "--gaussian",
       .summary = "Blur with a Gaussian, or take its derivative",
       .effect = {Levels::computes},
       .argument = sigma_argument(),
       .options = {{"order", Kind::sigma, "XxYxZ", "The order of the derivative along each axis, as in 1x0"},
                   border_option(),
                   alpha_option()},
       .checks = {{"mixed", with({{"sigma", 0.6}, {"order", "1x2"}}), {layout(SampleType::f32, 1)}}}},
      plan_gaussian,
      check_orders};
}

Descriptor describe_laplace() {
  return {{.name = "laplace",
           .option = "--laplace",
           .summary = "Find spots, by the Laplacian of a Gaussian, which is lowest on bright ones",
           .effect = {Levels::computes},
           .argument = sigma_argument(),
           .options = {border_option(), alpha_option()},
           .checks = {{"plain", with({{"sigma", 0.6}}), {layout(SampleType::f32, 1)}}}},
          plan_laplace};
}

Descriptor describe_unsharp() {
  using enum SampleType;
  return {
      {.name = "unsharp",
       .option = "--unsharp",
       .summary = "Sharpen, by an unsharp mask",
       .formula = "out = image + amount * (image - Gaussian)",
       .effect = {Levels::keeps},
       .argument = sigma_argument(),
       .options = {{"amount", Kind::number, "A", "How strongly to sharpen", "1"},
                   border_option(),
                   alpha_option()},
       .checks = {{"plain", with({{"sigma", 1.0}, {"amount", 1.5}}), {layout(u8, 3), layout(u8, 2, true)}}}},
      plan_unsharp};
}

Descriptor describe_gradient() {
  return {{.name = "gradient",
           .option = "--gradient",
           .summary = "Find edges, by the magnitude of the Gaussian gradient. A sigma of 0 takes Sobel's",
           .effect = {Levels::slopes},
           .argument = sigma_argument(),
           .options = {border_option(), alpha_option()},
           .checks = {{"plain", with({{"sigma", 0.6}}), {layout(SampleType::f32, 1)}}}},
          plan_gradient};
}

Descriptor describe_dog() {
  return {
      {.name = "dog",
       .option = "--dog",
       .summary = "Keep details of one size, by the difference of two Gaussians",
       .formula = "out = Gaussian(S1) - Gaussian(S2)",
       .effect = {Levels::differences},
       .argument = Parameter{"sigmas", Kind::sigmas, "S1,S2", "Two sigmas; 0 stands for the image itself"},
       .options = {border_option(), alpha_option()},
       .checks = {{"plain", with({{"sigmas", "0.6,1"}}), {layout(SampleType::f32, 1)}}}},
      plan_dog,
      [](const Settings& settings) { require_two(sigmas_in(settings.at("sigmas")), "S1,S2"); }};
}

}  // namespace clfilter::detail
