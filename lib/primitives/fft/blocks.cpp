#include "primitives/fft/blocks.hpp"

namespace clfilter::detail {

FftJob::FftJob(const Fold& sum, const FftTiling& cut, const Placement& placement) : fold(sum), tiling(cut) {
  const auto& [window, anchor, border] = fold.around;
  const std::array reach{window.width - 1 - anchor.x, window.height - 1 - anchor.y};
  const Region blocks = tiling.whole_blocks(placement.wanted);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const Index origin = placement.held.axes[axis].begin;
    first[axis] = blocks.axes[axis].begin - origin;
    count[axis] = divide_up(blocks.axes[axis].size, tiling.block(axis));
    end[axis] = static_cast<Index>(tiling.output[axis]) + reach[axis] - origin;
  }
  slices = {blocks.axes[2].begin - placement.held.axes[2].begin, blocks.axes[2].size};
  // A transform there and back multiplies by the number of points, and a complex number is larger than its
  // parts.
  sample_gain = std::ldexp(1, -tiling.bits[0] - tiling.bits[1] - 1);
  weight_gain = std::ldexp(1, -tiling.weight_exponent);
  scale = 2 * fold.scale / weight_gain;
}

}  // namespace clfilter::detail
