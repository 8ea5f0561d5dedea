// A CPU's schedule for separable sums that have no program for their size (cl/long_sum/separable.cl).
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

/// False unless the device is a CPU, and the fold a flat separable sum that suits it.
bool try_long_separable(Session& session, const Fold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
