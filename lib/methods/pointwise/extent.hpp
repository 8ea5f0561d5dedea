#pragma once

#include "primitives/extent.hpp"

namespace clfilter::detail {

/// It waits for the device.
Extent measure_extent(Lowering& lowering, SampleType real, const Plane& in);
/// Two NaNs count as equal.
bool any_sample_differs(Lowering& lowering, SampleType real, const Plane& first, const Plane& second);

}  // namespace clfilter::detail
