#pragma once

#include "primitives/patches.hpp"

namespace clfilter::detail {

/// It takes up to three planes of `real`, and more for the border around a small image.
void emit_patch_means(Lowering& lowering, const PatchMeans& means, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
