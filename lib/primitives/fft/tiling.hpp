#pragma once

#include "primitives/fold.hpp"

namespace clfilter::detail {

/// How an FFT cuts an image into blocks, each of two tiles side by side. That depends on the window and on
/// the whole image alone, and so a band has the same blocks as the whole.
struct FftTiling {
  FftTiling(const Fold& fold, const Shape& whole_input);

  /// The pixels of a tile's input along X or Y.
  int side(std::size_t axis) const { return 1 << bits[axis]; }
  /// Those of a block's output.
  std::size_t block(std::size_t axis) const {
    return static_cast<std::size_t>(kept[axis]) * (axis == 0 ? 2 : 1);
  }
  /// The region, widened to the blocks that it touches.
  Region whole_blocks(const Region& region) const;
  /// The spectrum of one channel of a block.
  std::size_t spectrum_bytes(SampleType real) const { return 2 * size_of(real) << (bits[0] + bits[1]); }
  /// The least that a run takes.
  std::size_t device_bytes(SampleType real) const;

  std::array<int, 2> bits{};
  std::array<int, 2> kept{};            ///< A tile's output.
  std::array<std::size_t, 2> output{};  ///< The whole image's.
  int channels;                         ///< That a program takes at a time.
  int depth;                            ///< The window's.
  int weight_exponent = 0;              ///< The weights' absolute values add up to less than 2 to this power.
};

}  // namespace clfilter::detail
