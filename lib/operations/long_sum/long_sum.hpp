// Weighted sums whose program does not depend on the window's size. cl/long_sum/long_sum.cl says how.
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

/// For a sum that is not separable, and is not chained through several rows. False if the device has no
/// schedule for it.
bool try_long_sum(Session& session, const Fold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
