#pragma once

#include "operations/chords/chords.hpp"

namespace clfilter::detail {

/// The minimum or the maximum under a footprint.
class ExtremeFold {
 public:
  ExtremeFold(Fold::Kind kind, const Footprint& footprint, const Border& border, SampleType real);

  const Neighbourhood& around() const { return whole_.around; }
  /// Whether it runs across and then down, through a plane in between.
  bool is_split() const { return halves_.has_value(); }
  /// `out` has the type of `in`. Under `keep` it leaves the rim to the caller.
  void run(Session& session, const Plane& in, const Plane& out) const;

 private:
  ChordFold whole_;
  std::optional<std::pair<ChordFold, ChordFold>> halves_;
};

}  // namespace clfilter::detail
