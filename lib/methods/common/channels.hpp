// Images with more channels than programs take. Channel c of frame f becomes frame f * channels + c.
#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

Plane channels_to_frames(Lowering& lowering, const Plane& interleaved);
void frames_to_channels(Lowering& lowering, const Plane& apart, const Plane& interleaved);

}  // namespace clfilter::detail
