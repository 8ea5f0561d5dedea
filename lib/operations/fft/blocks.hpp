// What the programs and the reference of an FFT have in common.
#pragma once

#include "operations/fft/fft.hpp"

namespace clfilter::detail {

/// The blocks of one call, in the pixels of its planes.
struct FftJob {
  explicit FftJob(const FftSum& sum);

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

/// Both give whether all samples were finite.
bool fft_on_device(Session& session, const FftJob& job, const Plane& in, const Plane& out);
bool fft_on_reference(Session& session, const FftJob& job, ConstView in, View out);

}  // namespace clfilter::detail
