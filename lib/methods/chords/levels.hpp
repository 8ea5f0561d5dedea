// The list of levels that a program of cl/chords/ follows.
#pragma once

#include "methods/chords/chords.hpp"

namespace clfilter::detail {

/// `piece` is the largest part of the window that the table holds at a time, and `pitch` the table's.
std::vector<std::int32_t> list_levels(const ChordFold& fold, Window piece, int pitch, int channels);

}  // namespace clfilter::detail
