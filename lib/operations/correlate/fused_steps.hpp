#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

Schedules fused_step_schedules();

/// The steps of a stencil that one launch can take from `in`, in local memory (cl/correlate/fused_steps.cl).
/// At least 1.
int fusable_steps(Session& session, const Fold& fold, const Plane& in);

/// `steps` is at most fusable_steps(), and `out` is aligned and like `in`. It sees to `keep` itself.
void run_fused_steps(Session& session, const Fold& fold, int steps, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
