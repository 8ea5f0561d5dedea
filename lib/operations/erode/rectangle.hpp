// A CPU's schedule for the minima and maxima of small rectangles (cl/erode/rectangle.cl).
#pragma once

#include "operations/chords/chords.hpp"

namespace clfilter::detail {

/// False unless the device is a CPU, and the footprint a flat rectangle that suits it.
bool try_rectangle(Session& session, const ChordFold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
