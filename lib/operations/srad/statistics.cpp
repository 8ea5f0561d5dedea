#include "operations/srad/statistics.hpp"

#include "operations/common/arithmetic.hpp"

namespace clfilter::detail {
namespace {

/// The leading 24 bits of a number above 0, and how many bits it has.
std::pair<std::int32_t, int> leading_bits(Moments::Huge n) {
  const auto high = static_cast<std::uint64_t>(n >> 64);
  const int length =
      high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(n));
  return {static_cast<std::int32_t>(length > 24 ? n >> (length - 24) : n << (24 - length)), length};
}

}  // namespace

void Range::include(const Range& other) {
  if (std::isnan(other.low) || other.low < low) low = other.low;
  if (std::isnan(other.high) || other.high > high) high = other.high;
}

double speckle_of(const Moments& moments, std::uint64_t pixels, SampleType real) {
  const Moments::Huge square_of_sum = moments.sum * moments.sum;
  const Moments::Huge spread = pixels * moments.squares - square_of_sum;
  if (moments.sum == 0 || spread == 0) return 0;
  const auto above = leading_bits(spread);
  const auto below = leading_bits(square_of_sum);
  return visit_real(real, [&]<class Real>(Real) -> double {
    const Real ratio = static_cast<Real>(above.first) * reciprocal(static_cast<Real>(below.first));
    return std::ldexp(ratio, std::clamp(above.second - below.second, -60, 30));
  });
}

}  // namespace clfilter::detail
