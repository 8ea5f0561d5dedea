#pragma once

#include "operations/fold.hpp"

namespace clfilter::detail {

/// The arithmetic for a kernel: its taps, their order, and whether it is separable.
/// `bytes_to_bytes` says that the sum goes straight from u8 to u8, which allows it a larger error.
Fold plan_weighted_sum(const Kernel& kernel, const Border& border, SampleType real, bool bytes_to_bytes);

}  // namespace clfilter::detail
