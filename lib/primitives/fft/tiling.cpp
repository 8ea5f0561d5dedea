#include "primitives/fft/tiling.hpp"

#include <bit>

#include "values/factors.hpp"

namespace clfilter::detail {
namespace {

/// The power of two along one axis that costs least. `tiles_together` tiles make a block.
int cheapest_bits(int taps, std::size_t outputs, std::size_t tiles_together) {
  constexpr int fewest_bits = 4;  // A CPU's vector must fit.
  constexpr int most_bits = 13;
  int best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int bits = std::max<int>(fewest_bits, std::bit_width(static_cast<unsigned>(taps - 1)));
       bits <= most_bits; ++bits) {
    const std::size_t kept = (std::size_t{1} << bits) - taps + 1;
    const auto points = static_cast<double>(round_up(divide_up(outputs, kept), tiles_together) << bits);
    // The work on a point grows with the bits. Past 2^9 tiles leave a CPU's caches, and past 2^11 local
    // memory.
    const double cost = points * (bits + 10) * (bits > 11 ? 2 : bits > 9 ? 1 + 0.1 * (bits - 9) : 1);
    if (cost < least) std::tie(best, least) = std::tuple(bits, cost);
  }
  return best;
}

}  // namespace

FftTiling::FftTiling(const Fold& fold, const Shape& whole_input)
    : channels(channels_at_once(whole_input)), depth(fold.around.window.depth) {
  const Neighbourhood& around = fold.around;
  std::frexp(magnitude(fold.weights), &weight_exponent);
  require_finite(std::ldexp(2 * fold.scale, weight_exponent), "under an FFT, twice the sum of the weights",
                 fold.real);
  const std::array taps{around.window.width, around.window.height};
  const std::array sizes{whole_input.width, whole_input.height};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    // If nothing is left, the plan is about to say so.
    output[axis] = sizes[axis] - std::min(around.halo().shrink[axis], sizes[axis] - 1);
    bits[axis] = cheapest_bits(taps[axis], output[axis], axis == 0 ? 2 : 1);
    kept[axis] = side(axis) - taps[axis] + 1;
  }
}

Region FftTiling::whole_blocks(const Region& region) const {
  Region widened = region;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t begin = region.axes[axis].begin / block(axis) * block(axis);
    const std::size_t end = std::min(round_up(region.axes[axis].end(), block(axis)), output[axis]);
    widened.axes[axis] = {static_cast<Index>(begin), end - begin};
  }
  return widened;
}

std::size_t FftTiling::device_bytes(SampleType real) const {
  // Beside a block's channels: the weights' spectrum, and room for the weights or for cells that leave local
  // memory.
  return (channels + 2) * spectrum_bytes(real) * depth + 6 * size_of(real) * std::max(side(0), side(1));
}

}  // namespace clfilter::detail
