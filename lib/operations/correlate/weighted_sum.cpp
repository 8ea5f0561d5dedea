#include "operations/correlate/weighted_sum.hpp"

#include <algorithm>

#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

std::size_t count_taps(const std::vector<double>& weights) {
  return weights.size() - std::ranges::count(weights, 0.0);
}

/// Rounded to `real`. What would be subnormal becomes 0, because devices differ on it.
double narrowed(double value, std::string_view what, SampleType real) {
  require_finite(value, what, real);
  return visit_real(real, [&]<class Real>(Real) -> double {
    return std::abs(value) < std::numeric_limits<Real>::min() ? Real{0} : static_cast<Real>(value);
  });
}

Fold::Order dense_order(const Kernel& kernel, bool bytes_to_bytes) {
  const Window size = kernel.size();
  if (std::max<std::int64_t>(size.width, area_of(size) / size.width) > Fold::longest_run)
    return Fold::Order::compensated;
  if (Fold::is_long(size) && !is_line(size)) return Fold::Order::by_rows;
  // Each tap of a chain may lose 2^-24 of the largest sum. The promise is 1e-5 of that, and 0.05 more for u8.
  const auto taps = static_cast<double>(Weights::of(kernel).nonzero);
  const double error = taps * 0x1p-24 * 255 * Weights::of(kernel).magnitude * std::abs(kernel.scale());
  return taps <= 160 || (bytes_to_bytes && error <= 0.04) ? Fold::Order::chained : Fold::Order::by_rows;
}

/// The least power of two that weights can be divided by so that no sum under them exceeds its largest
/// sample.
int headroom_of(std::span<const double> weights) {
  const double total = magnitude({weights.begin(), weights.end()});
  return total > 1 + 0x1p-20 ? std::min(std::ilogb(std::nextafter(total, 0.0)) + 1, 60) : 0;
}

void scale_by_power_of_two(std::span<double> weights, int exponent) {
  if (exponent == 0) return;
  for (double& weight : weights) weight = std::ldexp(weight, exponent);
}

/// Moves powers of two to the end of the arithmetic, so that a partial sum of floats overflows only where the
/// result does. That changes no other bit. `passes` are the weights of each pass, in their order.
void leave_headroom(const std::vector<std::span<double>>& passes, double& scale) {
  for (std::size_t k = 0; k + 1 < passes.size(); ++k) {
    const int exponent = headroom_of(passes[k]);
    scale_by_power_of_two(passes[k], -exponent);
    scale_by_power_of_two(passes[k + 1], exponent);
  }
  const std::span<double> last = passes.back();
  // Under weights of one sign, a flat image's partial sums only grow, and the multiplication can be spared.
  const auto [least, most] = std::ranges::minmax(last);
  const int down = least < 0 && most > 0 ? headroom_of(last) : 0;
  scale_by_power_of_two(last, -down);
  scale = std::ldexp(scale, down);
}

/// Rounding can take a mean of ones above 1, and so a mean of any samples out of their range. This takes the
/// excess, a few units of the last place, from the scale. A stencil with no scale loses it from the largest
/// of `last`, which spares it a multiplication in each step.
void keep_mean_in_range(Fold& fold, std::span<double> last) {
  double& adjusted = fold.scale != 1 || !fold.repeated || fold.side() > Fold::most_compiled_side
                         ? fold.scale
                         : *std::ranges::max_element(last);
  for (double excess = 0; (excess = fold_of_flat_image(fold, 1) - 1) > 0;) {
    adjusted = visit_real(fold.real, [&]<class Real>(Real) -> double {
      const auto value = static_cast<Real>(adjusted);
      return std::min(std::nextafter(value, Real{0}), static_cast<Real>(value - excess / 2));
    });
  }
}

/// Sets the fold's weights, and makes it separable if that saves taps. Gives the weights of each pass.
std::vector<std::span<double>> take_weights(Fold& fold, const Kernel& kernel, Tolerance tolerance) {
  std::vector<std::vector<double>> lines;
  if (std::optional<Factors> factors = factorize(kernel, tolerance)) {
    lines = {std::move(factors->row), std::move(factors->column)};
    if (kernel.size().depth > 1) lines.push_back(std::move(factors->along_z));
  }
  for (const std::vector<double>& line : lines)
    fold.weights.insert(fold.weights.end(), line.begin(), line.end());
  if (lines.empty() || count_taps(fold.weights) >= Weights::of(kernel).nonzero) {
    fold.weights = kernel.weights();
    return {fold.weights};
  }
  fold.order = Fold::Order::separable;
  std::vector<std::span<double>> passes;
  for (double* first = fold.weights.data(); const std::vector<double>& line : lines)
    first += passes.emplace_back(first, line.size()).size();
  return passes;
}

bool is_mean(const Kernel& kernel, SampleType real) {
  return kernel.offset() == 0 && kernel.scale() > 0 && !Weights::of(kernel).has_negative &&
         std::abs(kernel.sum() - 1) <= (real == SampleType::f64 ? 2e-13 : 0x1p-24);
}

}  // namespace

Fold plan_weighted_sum(const Kernel& kernel, const Border& border, SampleType real,
                       const Summands& summands) {
  const bool bytes_to_bytes = summands.bytes_to_bytes;
  Fold fold{Fold::Kind::sum, dense_order(kernel, bytes_to_bytes),
            Neighbourhood::of(kernel.size(), kernel.anchor(), border), real};
  fold.repeated = summands.repeated;

  const bool plain_border = border.value() >= 0 && border.value() <= 255;
  const Tolerance tolerance = real == SampleType::f64          ? Tolerance::f64
                              : bytes_to_bytes && plain_border ? Tolerance::u8
                                                               : Tolerance::f32;
  const std::vector<std::span<double>> passes = take_weights(fold, kernel, tolerance);

  // A box is a plain sum times a scale, which for integers is exact until then.
  const std::span<double> last = passes.back();
  double scale = kernel.scale();
  if (passes.size() > 1 && !summands.repeated && are_all_equal(last) && std::isnormal(scale * last[0])) {
    scale *= last[0];
    std::ranges::fill(last, 1);
  }
  if (passes.size() > 1 && are_all_equal(passes[0]) && passes[0][0] == -1) {
    scale = -scale;
    std::ranges::fill(passes[0], 1);
  }
  // The scale's power of two goes into the weights. That is exact, and often leaves nothing to multiply by.
  const int exponent = scale != 0 ? std::ilogb(scale) : 0;
  scale_by_power_of_two(last, exponent);
  scale = std::ldexp(scale, -exponent);
  const bool floats = !is_integer(summands.type);
  if (floats) leave_headroom(passes, scale);

  for (double& weight : fold.weights) weight = narrowed(weight, "a weight times the scale", real);
  fold.has_zeros = count_taps(fold.weights) < fold.weights.size();
  fold.scale = narrowed(scale, "the scale", real);
  fold.offset = narrowed(kernel.offset(), "the offset", real);
  if (floats && is_mean(kernel, real)) keep_mean_in_range(fold, last);
  return fold;
}

}  // namespace clfilter::detail
