// What is added up for each label. It is all integers, so that no order of adding can change it.
//
// A first trip finds each label's place, and about what values it has. Those choose how its values become
// integers (cl/objects/sum_rule.cl) in the next.
#pragma once

#include "primitives/objects/channel.hpp"
#include "values/wide_integer.hpp"

namespace clfilter::detail {

using device_code::SumRule;

struct LabelPlace {
  using Axes = std::array<std::uint64_t, filtered_axes>;

  void include(const LabelPlace& other);
  /// Whether it has values, and all of them are finite.
  bool has_sums(const SampleFormat& values) const;
  SumRule sum_rule(const SampleFormat& values) const;

  std::uint64_t key =
      0;  ///< The number of the channel, counting on through the frames, and then 32 bits of label.
  std::uint64_t count = 0;
  Axes lowest{UINT64_MAX, UINT64_MAX, UINT64_MAX}, highest{}, total{};
  std::uint64_t least = UINT32_MAX, greatest = 0;  ///< The leading_bits() of its values' keys.
};

struct LabelValues {
  void include(const LabelValues& other);

  std::uint64_t key = 0;
  std::uint64_t count = 0;  ///< Of the values that are not missing.
  WideInteger highs{}, lows{},
      squares{};  ///< The sums of their two parts, and of the squares of the high ones.
  std::uint64_t least = UINT64_MAX, greatest = 0;  ///< Keys.
  /// The first pixels of the frame that have the keys of the label's rule.
  std::uint64_t least_at = UINT64_MAX, greatest_at = UINT64_MAX;
};

/// One channel of one frame, or a box in that.
struct TallyArea {
  std::uint64_t key_for(std::uint64_t label) const { return series << 32 | label; }
  /// The number in the whole frame of a pixel of the box.
  std::uint64_t pixel_at(std::size_t x, std::size_t y, std::size_t z) const {
    return ((corner[2] + z) * whole.height + corner[1] + y) * whole.width + corner[0] + x;
  }

  std::uint64_t series;
  Shape whole;
  LabelPlace::Axes corner;
};

// These give their records in the order of the keys.
std::vector<LabelPlace> places_on_host(Host& host, const TallyArea& area, const HostChannel& labels,
                                       const HostChannel* values);
/// There is a rule for each label, in their order.
std::vector<LabelValues> values_on_host(Host& host, const TallyArea& area, std::span<const SumRule> rules,
                                        const HostChannel& labels, const HostChannel& values);

}  // namespace clfilter::detail
