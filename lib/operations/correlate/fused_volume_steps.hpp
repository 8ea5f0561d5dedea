// Steps of a 3x3x3 stencil that share a launch (cl/correlate/fused_volume_steps.cl).
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

/// As fusable_steps() and run_fused_steps(), for a window with a depth.
int fusable_volume_steps(Session& session, const Fold& fold, const Plane& in);
void run_fused_volume_steps(Session& session, const Fold& fold, int steps, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
