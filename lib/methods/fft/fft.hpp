// Launches the programs of cl/fft/.
#pragma once

#include "primitives/fft/blocks.hpp"

namespace clfilter::detail {

/// Computes the blocks that the wanted region touches.
void emit_fft(Lowering& lowering, const FftJob& job, const Plane& in, const Plane& out);

/// The transforms alone. Gives whether all samples were finite, and for floats waits to learn that.
bool launch_transforms(Lowering& lowering, const FftJob& job, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
