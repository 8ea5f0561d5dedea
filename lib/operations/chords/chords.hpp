// Minima and maxima under any footprint, and plain sums along a line, at a cost that hardly grows with their
// size. cl/chords/chords.cl says how.
#pragma once

#include "operations/fold/fold.hpp"

namespace clfilter::detail {

struct ChordFold {
  Fold::Kind kind;
  Footprint footprint;  ///< For a sum, a single row or column.
  Neighbourhood around;
  SampleType real = SampleType::f32;  ///< Of a sum.
  double weight = 1;  ///< A sum multiplies each sample by this first, and ends with `scale` and `offset`.
  double scale = 1;
  double offset = 0;
  TableOwner tables = new_table_owner();
  /// With u32 or i32, the samples are whole numbers, and are summed in that type.
  std::optional<SampleType> integer_total{};
};

/// The lengths of the parts of a sum of `count` taps, in the order in which they lie and are added. Each is a
/// power of two, and is summed as a tree of pairs. So the arithmetic is the same wherever a band starts.
std::vector<int> sum_parts(int count);

/// A minimum or maximum keeps its type. Under `keep` it leaves the rim to the caller.
void run_chords(Session& session, const ChordFold& fold, const Plane& in, const Plane& out);
void chords_reference(Session* session, const ChordFold& fold, ConstView in, View out);

}  // namespace clfilter::detail
