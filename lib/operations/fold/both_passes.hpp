// A GPU's programs for separable folds of middling sizes (cl/fold/both_passes.cl).
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

/// False unless the fold and the device suit it.
bool try_both_passes(Session& session, const Fold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
