// Runs the two kinds of resampling (cl/resample/).
#pragma once

#include "primitives/line_resampling.hpp"
#include "primitives/warp.hpp"

namespace clfilter::detail {

void emit_line_resampling(Lowering& lowering, const LineJob& job);

/// On the host it takes a plane of `real`, as large as its input.
void emit_warp(Lowering& lowering, const WarpJob& job);

}  // namespace clfilter::detail
