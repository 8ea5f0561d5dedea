#pragma once

#include "operations/fold.hpp"

namespace clfilter::detail {

/// The steps of a stencil that one launch can take from `in`, in local memory (cl/stencil.cl). At least 1.
int fusable_steps(Session& session, const Fold& fold, const Plane& in);

/// `steps` is at most fusable_steps(), and `out` is aligned and like `in`. It sees to `keep` itself.
void run_fused_steps(Session& session, const Fold& fold, int steps, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
