// Gathering: each result is a weighted sum of any samples of its frame, as a table for each axis lists them.
// It is the transpose of resampling, of a crop and of a border, and so carries their gradients back.
//
// The sums along X are weighted and added along Y, and those along Z. Each starts at 0, follows its table's
// order, and rounds every product and every addition.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// The samples that each result takes along one axis.
struct GatheredLine {
  struct Share {
    Index result, source;
    double weight = 1;
  };

  /// The results from `plain.begin` on each take only the sample that lies `shift` further on, and have no
  /// shares.
  GatheredLine(std::size_t result_count, std::vector<Share> shares, Region::Interval plain_part = {0, 0},
               Index plain_shift = 0);
  static GatheredLine unchanged(std::size_t count) { return {count, {}, {0, count}}; }

  bool is_plain(Index result) const { return result >= plain.begin && result < plain.end(); }
  /// For a result that is not plain: its entries go from `starts[row]` up to `starts[row + 1]`.
  Index row_of(Index result) const {
    return result < plain.begin ? result : result - static_cast<Index>(plain.size);
  }

  std::size_t size;
  Region::Interval plain;
  Index shift;
  std::vector<std::int32_t> starts, sources;
  std::vector<double> weights;
  std::size_t most_entries = 1;
};

struct Gathering {
  std::array<GatheredLine, filtered_axes> lines;
  TableOwner tables = new_table_owner();
};

/// `in` holds whole frames, and `out` starts at the pixel `first` of the result.
struct GatheringJob {
  const Gathering& gathering;
  SampleType real;
  const Plane& in;
  const Plane& out;
  std::array<Index, filtered_axes> first;
};

void gather_on_host(Host& host, const GatheringJob& job);

}  // namespace clfilter::detail
