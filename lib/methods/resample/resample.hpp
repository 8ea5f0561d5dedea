// Runs the two kinds of resampling (cl/resample/).
#pragma once

#include "primitives/line_resampling.hpp"
#include "primitives/warp.hpp"

namespace clfilter::detail {

void emit_line_resampling(Lowering& lowering, const LineJob& job);

/// Along X and then along Y, under two taps at most along each. Both jobs have the same planes. It may take a
/// plane of `real`, as wide as the output and as high as the input.
void emit_enlarging(Lowering& lowering, const LineJob& across, const LineJob& down);

/// Along Y, to fewer rows, and then along X. Both jobs have the same planes. It may take a plane of `real`,
/// as wide as the input and as high as the output.
void emit_shrinking(Lowering& lowering, const LineJob& down, const LineJob& across);

/// On the host it takes a plane of `real`, as large as its input.
void emit_warp(Lowering& lowering, const WarpJob& job);

}  // namespace clfilter::detail
