#pragma once

#include "primitives/alpha.hpp"

namespace clfilter::detail {

/// `channels` are those of the whole image, which may be frames in these planes.
void emit_alpha(Lowering& lowering, SampleType real, int channels, const AlphaWork& work, const Plane& in,
                const Plane& second, const Plane& out);

}  // namespace clfilter::detail
