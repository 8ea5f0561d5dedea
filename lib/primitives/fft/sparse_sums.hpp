// Rescaling a sum over the samples that are there magnifies an FFT's noise. So where few are, it is done
// again directly (cl/fft/sparse_sums.cl).
#pragma once

#include "primitives/fold.hpp"

namespace clfilter::detail {

/// The noise is about 1e-7 of the largest sum. From this share of the weight on, it stays well within the
/// 1e-5 that is promised.
inline constexpr double least_share_for_fft = 1.0 / 16;

struct SparseSums {
  const Fold& fold;  ///< Its weights have one sign, and it is not separable.
  Anchor centre;     ///< Of the window, whatever the border.
  double marker;     ///< The value of a missing sample, beside NaN.
  double whole;      ///< The sum of a window of ones.
  double faintest;   ///< A missing centre gets a value only if more weight than this is present.
};

/// As in the program. The rest of the planes holds no sums.
struct SparseWindow {
  std::array<std::int64_t, 3> first, end;
  std::array<std::int32_t, 3> size, anchor, centre;
  std::int32_t unused = 0;
};

SparseWindow sparse_window(const SparseSums& job, const Placement& placement);

/// `present` has the weight of each window's samples that are there. It replaces some of the rescaled `sums`.
void sparse_sums_on_host(Host& host, const SparseSums& job, const SparseWindow& window, ConstView in,
                         ConstView present, View sums);

}  // namespace clfilter::detail
