#pragma once

#include "lowering/lowering.hpp"
#include "primitives/runs.hpp"

namespace clfilter::detail {

/// It takes up to two scratch planes of `real`.
void find_run_ends(Lowering& lowering, SampleType real, const Plane& in, const RunEndVisitor& visit);

}  // namespace clfilter::detail
