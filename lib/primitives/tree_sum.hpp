// The arithmetic of a long row or column of equal weights: a fixed tree of partial sums around each output.
#pragma once

#include "primitives/fold.hpp"

namespace clfilter::detail {

/// The lengths of the parts of a sum of `count` taps, in the order in which they lie and are added. Each is a
/// power of two, and is summed as a tree of pairs. So the arithmetic is the same wherever a band starts.
std::vector<int> sum_parts(int count);

void tree_sum_on_host(Host* host, const Fold& fold, ConstView in, View out);

}  // namespace clfilter::detail
