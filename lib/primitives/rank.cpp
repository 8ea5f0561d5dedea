#include "primitives/rank.hpp"

namespace clfilter::detail {

std::vector<Footprint::Chord> columns_of(const Footprint& footprint) {
  std::vector<Footprint::Chord> columns;
  std::vector<std::size_t> open(footprint.size().width, SIZE_MAX);  // The last column that began at each x.
  for (const Footprint::Chord& chord : footprint.chords()) {
    for (int x = chord.x; x < chord.x + chord.length; ++x) {
      if (open[x] == SIZE_MAX || columns[open[x]].z != chord.z ||
          columns[open[x]].y + columns[open[x]].length != chord.y) {
        open[x] = columns.size();
        columns.push_back({x, chord.y, 0, chord.z});
      }
      ++columns[open[x]].length;
    }
  }
  return columns;
}

const std::vector<std::int32_t>& Rank::ranks_by_count() const {
  return tables->get({TableTag::ranks_by_count}, [&] {
    std::vector<std::int32_t> ranks;
    for (std::int64_t count = 0; percent_of_present && count <= footprint.count(); ++count)
      ranks.push_back(static_cast<std::int32_t>(rank_of_percent(*percent_of_present, count)));
    return ranks;
  });
}

}  // namespace clfilter::detail
