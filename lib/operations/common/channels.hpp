// Images with more channels than programs take. Channel c of frame f becomes frame f * channels + c.
#pragma once

#include "context/session.hpp"

namespace clfilter::detail {

Plane channels_to_frames(Session& session, const Plane& interleaved);
void frames_to_channels(Session& session, const Plane& apart, const Plane& interleaved);

}  // namespace clfilter::detail
