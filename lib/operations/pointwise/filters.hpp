// The filters that look at one sample at a time.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// `name` is for reports. `channels` are those of each input and then of the result, and `alpha` is the
/// result's.
std::shared_ptr<const Filter> make_pointwise(const char* name, SampleType real, const Expression& expression,
                                             const std::vector<int>& channels, bool alpha);
/// out = gain * in, in the output's type.
std::shared_ptr<const Filter> make_conversion(SampleType real, double gain);

}  // namespace clfilter::detail
