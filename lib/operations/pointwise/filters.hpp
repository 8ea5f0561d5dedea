// The filters that look at one sample at a time.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// `name` is for reports. Null if the formulas are too many for one launch.
std::shared_ptr<const Filter> make_pointwise(const char* name, SampleType real, const Formulas& formulas);
/// out = gain * in, in the output's type.
std::shared_ptr<const Filter> make_conversion(SampleType real, double gain);

}  // namespace clfilter::detail
