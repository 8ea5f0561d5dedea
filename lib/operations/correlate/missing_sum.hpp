#pragma once

#include "operations/correlate/sum_plan.hpp"

namespace clfilter::detail {

/// How a sum treats missing samples.
struct MissingInSum {
  /// Whether the weights are rescaled over the samples that are there. If not, a missing one spoils the sum.
  bool rescales;
  bool fills;
  bool negates = false;  ///< The weights are rescaled, and the scale is negative.
  double marker = NAN;   ///< The value of a missing sample in the input, beside NaN. Only if it rescales.
};

std::shared_ptr<const Filter> make_missing_sum(const char* name, const SumPlan& plan,
                                               const MissingInSum& missing);

}  // namespace clfilter::detail
