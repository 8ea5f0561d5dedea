// Our filters that are written on the contract of a user's.
#pragma once

#include "primitives/function/window_function.hpp"

namespace clfilter::detail {

constexpr BuiltInFunction local_variation_function{"edges/speckle.cl", "local_variation",
                                                   WindowFunction::local_variation, 12, 2};
constexpr BuiltInFunction lee_or_kuan_function{"edges/speckle.cl", "lee_or_kuan", WindowFunction::lee_or_kuan,
                                               12, 2};
constexpr BuiltInFunction frost_function{"edges/speckle.cl", "frost", WindowFunction::frost, 80, 3};
constexpr BuiltInFunction bilateral_function{"edges/bilateral.cl", "bilateral", WindowFunction::bilateral, 80,
                                             5};

constexpr BuiltInFunction uneven_bilateral_function{"edges/bilateral.cl", "uneven_bilateral",
                                                    WindowFunction::uneven_bilateral, 80, 5};
constexpr BuiltInFunction deviation_function{"edges/statistics.cl", "deviation", WindowFunction::deviation,
                                             10, 2};
constexpr BuiltInFunction majority_function{
    "edges/statistics.cl", "majority", WindowFunction::majority, 10, 1, true};

}  // namespace clfilter::detail
