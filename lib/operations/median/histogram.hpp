// Ranks of bytes under a rectangle, on a CPU (cl/median/histogram.cl).
#pragma once

#include "operations/common/window.hpp"

namespace clfilter::detail {

/// False unless the device, the type and the footprint suit it, and it is the fastest way.
bool try_histogram(Session& session, const Footprint& footprint, const Neighbourhood& around,
                   std::int64_t rank, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
