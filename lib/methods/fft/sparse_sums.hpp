#pragma once

#include "primitives/fft/sparse_sums.hpp"

namespace clfilter::detail {

/// The planes are as in sparse_sums_on_host().
void emit_sparse_sums(Lowering& lowering, const SparseSums& job, const Placement& placement, const Plane& in,
                      const Plane& present, const Plane& sums);

}  // namespace clfilter::detail
