// Rank filters of any size and shape (cl/median/sliding.cl).
#pragma once

#include "operations/common/window.hpp"

namespace clfilter::detail {

class SlidingRank {
 public:
  /// `rank` counts from 0, among the footprint's samples.
  SlidingRank(const Footprint& footprint, const Neighbourhood& around, std::int64_t rank);

  /// The scratch memory that a run takes at least.
  std::size_t least_bytes() const;
  void run(Session& session, const Plane& in, const Plane& out) const;

 private:
  struct Tile;

  Tile tile_for(const Schedule& schedule, const Shape& out) const;
  std::vector<std::int32_t> list_for(const Tile& tile) const;

  Footprint footprint_;
  Neighbourhood around_;
  std::int64_t rank_;

  bool transposed_;
  Window window_;  ///< As the program sees it: no wider than high.
  /// The footprint's unbroken columns, as the program sees them. Each goes down from its x and y.
  std::vector<Footprint::Chord> columns_;
  TableOwner tables_ = new_table_owner();
};

}  // namespace clfilter::detail
