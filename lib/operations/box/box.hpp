// A CPU's schedules for boxes (cl/box/box.cl).
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

/// False unless the fold is a flat box, or a line of equal weights, that suits one of them.
bool try_box(Session& session, const Fold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
