// The host's copy of the devices' code for resampling and for equalising. See device_code.hpp.
#pragma once

#include "values/device_code.hpp"
#include "values/samples.hpp"

namespace clfilter::detail::device_code {

[[gnu::always_inline]] inline int64 remap(int64 index, int64 size, int border) {
  return detail::remap(index, size, static_cast<Border::Mode>(border));
}

// The host's warps read planes of reals.
#define READ_TAP(at) (*reinterpret_cast<const lanes*>(at))
#define HAS_FLOATS true

#include "values/enter_device_code.hpp"

#include "resample/positions.cl"
#include "resample/warp_taps.cl"
//
#include "levels/bins.cl"
#include "levels/table_entry.cl"
#include "levels/tiles.cl"

#include "values/leave_device_code.hpp"

#undef READ_TAP
#undef HAS_FLOATS

}  // namespace clfilter::detail::device_code
