// The median of the local variations, from which SRAD takes its Q when it has no region.
#pragma once

#include "graph/filter.hpp"
#include "primitives/srad/statistics.hpp"

namespace clfilter::detail {

/// Counts of variations from 2^-40 to 2^8, by sixteenths of an octave. A flat window, whose variation is
/// less, says nothing of speckle.
struct Histogram {
  static constexpr std::uint32_t first_bin = (127 - 40) * 16;
  static constexpr std::size_t bins = std::size_t{48} * 16;

  void include(const Histogram& other);
  /// Interpolated within its bin. 0 if nothing has been counted.
  double median() const;

  std::array<std::uint64_t, bins> counts{};
};

void count_variations_on_host(ConstView image, PerChannel<Histogram>& histograms);

}  // namespace clfilter::detail
