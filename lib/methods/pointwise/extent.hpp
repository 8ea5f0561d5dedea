#pragma once

#include "primitives/extent.hpp"

namespace clfilter::detail {

/// It waits for the device.
Extent measure_extent(Lowering& lowering, SampleType real, const Plane& in);

}  // namespace clfilter::detail
