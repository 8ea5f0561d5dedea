// The sample of a given rank under a footprint. NaN ranks above every number, or takes no part.
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

/// From 0, among so many samples.
inline std::int64_t rank_of_percent(double percent, std::int64_t count) {
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(static_cast<double>(count) * percent / 100), 0,
                                  std::max<std::int64_t>(count - 1, 0));
}

/// The footprint's unbroken columns. Each goes down from its x and y.
std::vector<Footprint::Chord> columns_of(const Footprint& footprint);

struct Rank {
  /// For each number of samples that are not NaN, the rank among them. Empty without `percent_of_present`.
  const std::vector<std::int32_t>& ranks_by_count() const;

  Footprint footprint;
  Neighbourhood around;
  std::int64_t rank;  ///< From 0, among the footprint's samples.
  /// With it, NaN takes no part, and `rank` is that of a window without any.
  std::optional<double> percent_of_present{};
  TableOwner tables = new_table_owner();
};

/// It sorts a tile once, and slides windows over the places in that order (Weiss 2025).
void rank_on_host(Host& host, const Rank& rank, ConstView in, View out);

}  // namespace clfilter::detail
