// Ranges and histograms as measurements that merge. A *series* is one channel of one frame, and they are
// numbered through the whole image, by frame and then by channel.
#pragma once

#include "graph/records.hpp"
#include "methods/levels/survey.hpp"

namespace clfilter::detail {

/// A count of a bin that is not empty, or an end of a range. A measurement is a list of these, in the order
/// of their keys.
struct Tally {
  void include(const Tally& other) {
    value = key >> 63 != 0 ? std::max(value, other.value) : value + other.value;
  }

  std::uint64_t key, value;
};

inline Measurement merged_tallies(const Measurement& first, const Measurement& second) {
  return merged_by_keys<Tally>(first, second);
}

/// The first series of a part of an image.
inline std::size_t first_series(const Shape& whole, const Region& region) {
  return region.axes[3].begin * static_cast<std::size_t>(whole.channels);
}

Measurement tally_extents(Lowering& lowering, SampleType real, const Plane& part, std::size_t first);
/// For each of so many series.
std::vector<Extent> extents_in(const Measurement& tallies, std::size_t series);

/// `number_of(series of the part, tile)` gives each histogram its number, which is below 2^43.
Measurement tally_counts(Lowering& lowering, const CountingJob& job,
                         const std::function<std::uint64_t(std::size_t, std::size_t)>& number_of);
/// Its bins up to the last that is not empty.
std::vector<std::uint64_t> histogram_in(std::span<const Tally> tallies, std::uint64_t number);

}  // namespace clfilter::detail
