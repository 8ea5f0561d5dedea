// A weighted sum of an image with alpha, between the work that keeps hidden colours out of it.
#pragma once

#include "operations/correlate/sum_plan.hpp"

namespace clfilter::detail {

/// Makes the filter that sums all channels alike.
using MakeSum = std::function<std::shared_ptr<const Filter>(const SumPlan&)>;

/// `alpha` is `premultiply` or `keep`. `opaque` is the input's full alpha.
std::shared_ptr<const Filter> make_sum_with_alpha(SumPlan plan, Alpha alpha, int channels, double opaque,
                                                  const MakeSum& make_sum);

}  // namespace clfilter::detail
