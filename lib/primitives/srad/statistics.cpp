#include "primitives/srad/statistics.hpp"

#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

/// The leading 24 bits of a number above 0, and how many bits it has.
std::pair<std::int32_t, int> leading_bits(WideInteger n) {
  return {static_cast<std::int32_t>(n.leading_word() >> 40), n.bit_width()};
}

}  // namespace

void Range::include(const Range& other) {
  if (std::isnan(other.low) || other.low < low) low = other.low;
  if (std::isnan(other.high) || other.high > high) high = other.high;
}

double speckle_of(const Moments& moments, std::uint64_t pixels, SampleType real) {
  const WideInteger square_of_sum = moments.sum * moments.sum;
  const WideInteger spread = pixels * moments.squares - square_of_sum;
  if (moments.sum == 0 || spread == 0) return 0;
  const auto above = leading_bits(spread);
  const auto below = leading_bits(square_of_sum);
  return visit_real(real, [&]<class Real>(Real) -> double {
    const Real ratio = static_cast<Real>(above.first) * reciprocal(static_cast<Real>(below.first));
    return std::ldexp(ratio, std::clamp(above.second - below.second, -60, 30));
  });
}

}  // namespace clfilter::detail
