// Weighted sums by FFT. cl/fft/correlate.cl says how.
#pragma once

#include "operations/fft/tiling.hpp"
#include "operations/fold/fold.hpp"

namespace clfilter::detail {

struct FftSum {
  const Fold& fold;  ///< A sum that is not separable.
  const FftTiling& tiling;
  const Placement& placement;
};

/// Computes the blocks that the wanted region touches. Under `keep` it leaves the rim to the caller.
void run_fft(Session& session, const FftSum& sum, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
