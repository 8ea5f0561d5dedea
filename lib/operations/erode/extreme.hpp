#pragma once

#include "operations/chords/chords.hpp"
#include "operations/rank/selection.hpp"

namespace clfilter::detail {

/// The minimum or the maximum under a footprint.
class ExtremeFold {
 public:
  ExtremeFold(Fold::Kind kind, const Footprint& footprint, const Border& border);

  const Neighbourhood& around() const { return around_; }
  /// The planes that it may take in between.
  std::size_t scratch_planes() const { return parts_.size() - 1; }
  /// `out` has the type of `in`. Under `keep` it leaves the rim to the caller.
  void run(Session& session, const Plane& in, const Plane& out) const;

 private:
  /// One trip over the image. A large box takes one along each axis.
  struct Part {
    ChordFold fold;
    bool has_z_down = false;
  };

  std::vector<Part> parts_of_box(Fold::Kind kind, bool splits_slices) const;

  Neighbourhood around_;
  std::optional<Selection> selection_;  ///< Does all of it, for a small footprint.
  std::vector<Part> parts_;
  std::vector<Part> split_parts_;  ///< For a box: one along each axis, where memory is plentiful.
};

}  // namespace clfilter::detail
