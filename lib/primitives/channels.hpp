// Moves channel c of frame f to frame f * channels + c, or back.
#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

void move_channels_on_host(Host& host, View interleaved, View apart, bool takes_apart);

}  // namespace clfilter::detail
