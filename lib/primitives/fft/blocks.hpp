// Weighted sums by FFT. cl/fft/correlate.cl defines their arithmetic.
#pragma once

#include "primitives/fft/tiling.hpp"

namespace clfilter::detail {

/// The blocks of one call, in the pixels of its planes.
struct FftJob {
  /// The fold is a sum that is not separable.
  FftJob(const Fold& sum, const FftTiling& cut, const Placement& placement);

  const Fold& fold;
  const FftTiling& tiling;
  std::array<Index, 2> first{};        ///< The first block's first output.
  std::array<std::size_t, 2> count{};  ///< The blocks along X and Y.
  Region::Interval slices;             ///< Those of the output that are wanted.
  /// The input counts as 0 from here on. No window reaches so far, and a band does not have what the border
  /// would put there.
  std::array<Index, 2> end{};
  /// Powers of two for the samples and the weights, under which no step overflows. `scale` makes up for them.
  double sample_gain, weight_gain, scale;
};

/// Pairs of a real and an imaginary part, as cl/fft/transform.cl lays them out.
std::vector<double> twiddles_up_to(int points);

/// Gives whether all samples were finite.
bool fft_on_host(Host& host, const FftJob& job, ConstView in, View out);

}  // namespace clfilter::detail
