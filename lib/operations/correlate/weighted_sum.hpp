#pragma once

#include "primitives/fold.hpp"

namespace clfilter::detail {

/// What a sum is taken of.
struct Summands {
  SampleType type;
  bool bytes_to_bytes;  ///< The sum goes straight from u8 to u8, which allows it a larger error.
  bool repeated;        ///< As in Fold.
};

/// The arithmetic for a kernel: its taps, their order, and whether it is separable.
Fold plan_weighted_sum(const Kernel& kernel, const Border& border, SampleType real, const Summands& summands);

}  // namespace clfilter::detail
