// What the programs in cl/chords/ have in common.
#pragma once

#include "operations/chords/chords.hpp"

namespace clfilter::detail {

SampleType real_of(const Session& session, const ChordFold& fold, SampleType in);
/// The bytes of a cell.
int cell_size(const ChordFold& fold, SampleType in, SampleType real, bool uses_vectors);
/// The files and constants up to chords.cl, to which a schedule adds its own.
ProgramSource chord_source(const char* entry, const ChordFold& fold, SampleType real, const Plane& in,
                           const Plane& out);

}  // namespace clfilter::detail
