// Our filters that are written on the contract of a user's.
#pragma once

#include "primitives/function/window_function.hpp"

namespace clfilter::detail {

extern const BuiltInFunction local_variation_function, lee_or_kuan_function, frost_function,
    bilateral_function, percentile_of_present_function;

}  // namespace clfilter::detail
