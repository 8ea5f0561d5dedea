// Sines and cosines of our own, because those of C libraries differ in their last bits.

#include <numbers>

#include "primitives/fft/blocks.hpp"

namespace clfilter::detail {
namespace {

/// The cosine and the sine of an angle from 0 to pi / 4, by their series.
std::pair<double, double> small_turn(double angle) {
  double cosine = 1;
  double sine = 1;
  for (int n = 20; n > 0; n -= 2) {
    cosine = 1 - cosine * angle * angle / (n * (n - 1));
    sine = 1 - sine * angle * angle / (n * (n + 1));
  }
  return {cosine, sine * angle};
}

/// Those of `steps` steps, of which `quarter` make a right angle.
std::pair<double, double> turn_by(int steps, int quarter) {
  if (steps >= quarter) {
    const auto [cosine, sine] = turn_by(steps - quarter, quarter);
    return {-sine, cosine};
  }
  const double step = std::numbers::pi / 2 / quarter;
  if (2 * steps <= quarter) return small_turn(step * steps);
  const auto [sine, cosine] = small_turn(step * (quarter - steps));
  return {cosine, sine};
}

}  // namespace

std::vector<double> twiddles_up_to(int points) {
  std::vector<double> parts(6);
  for (int quarter = 1; quarter <= points / 4; quarter *= 2) {
    for (int k = 0; k < 3 * quarter; ++k) {
      const auto [cosine, sine] = turn_by(k / 3 * (k % 3 + 1), quarter);
      parts.insert(parts.end(), {cosine, -sine});
    }
  }
  return parts;
}

}  // namespace clfilter::detail
