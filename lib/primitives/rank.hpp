// The sample of a given rank under a footprint. NaN ranks above every number.
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

struct Rank {
  Footprint footprint;
  Neighbourhood around;
  std::int64_t rank;  ///< From 0, among the footprint's samples.
  TableOwner tables = new_table_owner();
};

void rank_on_host(Progress& progress, const Rank& rank, ConstView in, View out);

}  // namespace clfilter::detail
