// Richardson-Lucy deconvolution, as a loop of two sums.

#include "operations/common/declaring.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/correlate/sum_plan.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

/// The highest ratio of a sample to its blurred estimate that a round may use. In a dark place beside a
/// bright one, an FFT's noise can take the estimate to 0. From the second round on, true ratios are far
/// lower.
double highest_ratio_under(const Kernel& spread) {
  double squares = 0;
  for (const double weight : spread.weights()) squares = std::fma(weight, weight, squares);
  return 16 / (squares * spread.scale() * spread.scale());
}

void check_spread(const Settings& settings) {
  const auto& spread = setting<Kernel>(settings, "psf");
  if (!(spread.sum() > 0) || spread.offset() != 0)
    throw InvalidArgument("a point spread function has a sum above 0, and no offset");
}

void plan_deconvolve(GraphBuilder& builder, const Settings& settings) {
  const auto& border = setting<Border>(settings, "border");
  if (border.mode() == Border::valid)
    throw InvalidArgument("deconvolve keeps the image's size, and so cannot take the border 'valid'");
  const auto steps = setting<std::int64_t>(settings, "steps");
  if (steps == 0) return;
  const Kernel spread = setting<Kernel>(settings, "psf").for_image(builder.shape()).normalized();
  if (builder.missing && Weights::of(spread).has_negative)
    throw InvalidArgument("negative weights would widen the gaps in each step of deconvolve; set them to 0");
  // scikit-image keeps one anchor for both sums. Under even sides, that moves each correction by a pixel.
  const Kernel blur =
      border.mode() == Border::zero ? spread.flipped().with_anchor(spread.anchor()) : spread.flipped();

  const Alpha alpha = alpha_in(settings) == Alpha::separate ? Alpha::separate : Alpha::keep;
  const SumMethod method =
      Weights::of(spread).nonzero >= fewest_taps_for_fft ? SumMethod::fft : SumMethod::direct;
  const auto add_sum = [&](const Kernel& weights, const Border& beyond) {
    plan_sum(builder, weights,
             {.name = "deconvolve", .border = beyond, .alpha = alpha, .method = method, .ends_step = false});
  };
  const auto add_arithmetic = [&](const Expression& expression, std::optional<ImageNumber> second) {
    add_expression(builder, "deconvolve", keeping_alpha(builder, alpha, expression), second, builder.real());
  };
  // scikit-image adds this to each divisor. Elsewhere it only keeps 0 / 0 from being NaN.
  const double tiny = border.mode() == Border::zero       ? 1e-12
                      : builder.real() == SampleType::f32 ? 0x1p-126
                                                          : 0x1p-1022;
  const ImageNumber observed = builder.current();
  const Expression x = first_sample();
  const Expression y = second_sample();
  const auto add_correction = [&](double lowest_share) {
    const Expression sample = greatest(y, 0);
    add_sum(blur, border);
    add_arithmetic(sample / (greatest(x, sample * lowest_share) + tiny), observed);
    // Beyond the image, a constant is taken to be estimated rightly.
    add_sum(spread, border.value() != 0 ? Border::constant(1) : border);
  };
  // Where the weights reach no sample that is there, nothing can be corrected.
  const bool has_gaps = builder.missing || border.mode() == Border::ignore;
  const auto or_uncorrected = [&](const Expression& corrected) {
    return has_gaps ? choose(is_nan(x), y, corrected) : corrected;
  };

  // The first estimate is 1 everywhere.
  builder.keep_for_later(observed);
  add_arithmetic(choose(is_nan(x), not_a_number(), 1), {});
  add_correction(0);
  add_arithmetic(or_uncorrected(greatest(x, 0)), has_gaps ? std::optional(observed) : std::nullopt);
  builder.repeat(steps - 1, [&] {
    const ImageNumber estimate = builder.current();
    add_correction(1 / highest_ratio_under(spread));
    add_arithmetic(or_uncorrected(greatest(x, 0) * y), estimate);
  });
  builder.expect_clipped_peaks();
}

}  // namespace

Descriptor describe_deconvolve() {
  using enum SampleType;
  Parameter steps = steps_option();
  steps.default_text = "10";
  const auto with_spread = [](int side) {
    std::vector<double> weights = seeded::random_kernel({side, side - 1}).weights();
    for (double& weight : weights) weight = std::abs(weight);
    return with({{"psf", Kernel({side, side - 1}, weights)}, {"steps", "6"}});
  };
  return {
      {.name = "deconvolve",
       .option = "--deconvolve",
       .summary = "Undo a known blur, by Richardson and Lucy's method",
       .formula = "estimate *= correlate(image / convolve(estimate, psf), psf), in each step",
       .effect = {Levels::keeps},
       .argument =
           Parameter{"psf", Kind::weights, "PSF",
                     "The point spread function: an image or a text file, or a preset such as gaussian:1.5"},
       .options = {steps, border_option(), alpha_option()},
       .checks = {{"direct", with_spread(4), {layout(u16, 1)}}, {"fft", with_spread(20), {layout(u8, 1)}}}},
      plan_deconvolve,
      check_spread};
}

}  // namespace clfilter::detail
