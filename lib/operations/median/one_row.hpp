// Ranks on an image of one row, under a footprint of several (cl/median/one_row.cl).
#pragma once

#include "operations/common/window.hpp"

namespace clfilter::detail {

class OneRowRank {
 public:
  /// `rank` counts from 0, among the footprint's samples.
  OneRowRank(const Footprint& footprint, const Neighbourhood& around, std::int64_t rank)
      : footprint_(footprint), around_(around), rank_(rank) {}

  /// False unless `in` is a long row, and the window suits the device.
  bool try_run(Session& session, const Plane& in, const Plane& out) const;

 private:
  /// For each column of the footprint, its pixels that see the image.
  std::vector<std::int32_t> counts() const;

  Footprint footprint_;
  Neighbourhood around_;
  std::int64_t rank_;
  TableOwner tables_ = new_table_owner();
};

}  // namespace clfilter::detail
