// Rescaling a sum over the samples that are there magnifies an FFT's noise. So where few are, it is done
// again directly (cl/fft/sparse_sums.cl).
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

struct SparseSums {
  const Fold& fold;  ///< Its weights have one sign, and it is not separable.
  Anchor centre;     ///< Of the window, whatever the border.
  double marker;     ///< The value of a missing sample, beside NaN.
  double whole;      ///< The sum of a window of ones.
  double faintest;   ///< A missing centre gets a value only if more weight than this is present.
};

/// `present` has the weight of each window's samples that are there. It replaces some of the rescaled `sums`.
void redo_sparse_sums(const FilterCall& call, const SparseSums& job, const Plane& present, const Plane& sums);

}  // namespace clfilter::detail
