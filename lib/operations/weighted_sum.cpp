#include "operations/weighted_sum.hpp"

#include <algorithm>

#include "values/factors.hpp"

namespace clfilter::detail {
namespace {

std::size_t count_taps(const std::vector<double>& weights) {
  return weights.size() - std::ranges::count(weights, 0.0);
}

/// Rounded to `real`. What would be subnormal becomes 0, because devices differ on it.
double narrowed(double value, std::string_view what, SampleType real) {
  require_finite(value, what, real);
  return visit_real(real, [&]<class Real>(Real) -> double {
    return std::abs(value) < std::numeric_limits<Real>::min() ? 0 : static_cast<Real>(value);
  });
}

Fold::Order dense_order(const Kernel& kernel, bool bytes_to_bytes) {
  if (std::max(kernel.size().width, kernel.size().height) > Fold::longest_run)
    return Fold::Order::compensated;
  // Each tap of a chain may lose 2^-24 of the largest sum. The promise is 1e-5 of that, and 0.05 more for u8.
  const auto taps = static_cast<double>(count_taps(kernel.weights()));
  const double error = taps * 0x1p-24 * 255 * magnitude(kernel.weights()) * std::abs(kernel.scale());
  return taps <= 160 || (bytes_to_bytes && error <= 0.04) ? Fold::Order::chained : Fold::Order::by_rows;
}

}  // namespace

Fold plan_weighted_sum(const Kernel& kernel, const Border& border, SampleType real, bool bytes_to_bytes) {
  Fold fold{Fold::Kind::sum, dense_order(kernel, bytes_to_bytes),
            Footprint::of(kernel.size(), kernel.anchor(), border), real, kernel.weights()};
  std::size_t scaled_from = 0;
  const bool plain_border = border.value() >= 0 && border.value() <= 255;
  const Tolerance tolerance = real == SampleType::f64          ? Tolerance::f64
                              : bytes_to_bytes && plain_border ? Tolerance::u8
                                                               : Tolerance::f32;
  if (const auto factors = factorize(kernel, tolerance);
      factors && count_taps(factors->row) + count_taps(factors->column) < count_taps(kernel.weights())) {
    fold.order = Fold::Order::separable;
    fold.weights = factors->row;
    fold.weights.insert(fold.weights.end(), factors->column.begin(), factors->column.end());
    scaled_from = factors->row.size();
  }

  // The scale's power of two goes into the weights. That is exact, and often leaves nothing to multiply by.
  const int exponent = kernel.scale() != 0 ? std::ilogb(kernel.scale()) : 0;
  for (std::size_t k = 0; k < fold.weights.size(); ++k) {
    fold.weights[k] = narrowed(std::ldexp(fold.weights[k], k < scaled_from ? 0 : exponent),
                               "a weight times the scale", real);
  }
  fold.scale = narrowed(std::ldexp(kernel.scale(), -exponent), "the scale", real);
  fold.offset = narrowed(kernel.offset(), "the offset", real);
  return fold;
}

}  // namespace clfilter::detail
