// A GPU's schedule for rows and columns of middling length (cl/chords/spans.cl).
#pragma once

#include "operations/chords/chords.hpp"

namespace clfilter::detail {

/// False unless the fold is such a line, and the device has room.
bool try_spans(Session& session, const ChordFold& fold, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
