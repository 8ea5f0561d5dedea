// Minima and maxima under any footprint, and plain sums along a line, at a cost that hardly grows with their
// size. cl/chords/chords.cl says how. This is what its programs have in common.
#pragma once

#include "methods/common/window.hpp"
#include "methods/jobs.hpp"
#include "primitives/tree_sum.hpp"

namespace clfilter::detail {

/// Either kind of job, as those programs see it.
struct ChordFold {
  explicit ChordFold(const SumJob& job);
  explicit ChordFold(const ExtremeJob& job);

  /// The `real` of the program.
  SampleType real_on(const Target& target) const;
  /// The bytes of a cell.
  int cell_size(const Target& target, bool uses_vectors) const;
  /// The files and constants up to chords.cl, to which a schedule adds its own.
  ProgramSource source(const Target& target, const char* entry) const;
  /// Adds the weight that a sum multiplies each sample by, and the scale and the offset that it ends with.
  Arguments& add_numbers(Arguments& arguments) const;

  const Fold& fold;
  Fold::Kind kind;
  Footprint footprint;  ///< For a sum, a single row or column.
  Neighbourhood around;
  const Plane& in;
  const Plane& out;
};

Reason is_no_tree_sum(const SumJob& job);

}  // namespace clfilter::detail
