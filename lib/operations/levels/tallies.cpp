#include "operations/levels/tallies.hpp"

namespace clfilter::detail {
namespace {

constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;
constexpr int bin_bits = 20;

/// An unsigned number that sorts as the values do, and back.
std::uint64_t sortable_bits(double value) {
  return static_cast<std::uint64_t>(key_of_value(value, SampleType::f64)) ^ top_bit;
}
double value_of_bits(std::uint64_t bits) {
  return value_of_key(static_cast<std::int64_t>(bits ^ top_bit), SampleType::f64);
}

}  // namespace

Measurement tally_extents(Lowering& lowering, SampleType real, const Plane& part, std::size_t first) {
  std::vector<Tally> tallies;
  // Each end is the greatest of its parts', since the lower is negated.
  for (std::uint64_t key = top_bit | 2 * first;
       const Extent& extent : measure_extents(lowering, real, part)) {
    tallies.push_back({key++, sortable_bits(-extent.low)});
    tallies.push_back({key++, sortable_bits(extent.high)});
  }
  return as_measurement(tallies);
}

std::vector<Extent> extents_in(const Measurement& tallies, std::size_t series) {
  std::vector<Extent> extents(series);
  for (const auto& [key, value] : records_in<Tally>(tallies)) {
    if ((key ^ top_bit) / 2 >= series) refuse_measurement();
    Extent& extent = extents[(key ^ top_bit) / 2];
    if (key % 2 == 0) extent.low = 0 - value_of_bits(value);
    if (key % 2 != 0) extent.high = value_of_bits(value);
  }
  return extents;
}

Measurement tally_counts(Lowering& lowering, const CountingJob& job,
                         const std::function<std::uint64_t(std::size_t, std::size_t)>& number_of) {
  std::vector<Tally> tallies;
  count_samples(lowering, job,
                [&](std::size_t series, std::size_t tile, std::span<const std::uint32_t> counts) {
                  const std::uint64_t first = number_of(series, tile) << bin_bits;
                  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
                    if (counts[bin] != 0) tallies.push_back({first + bin, counts[bin]});
                  }
                });
  if (!std::ranges::is_sorted(tallies, {}, &Tally::key)) std::ranges::sort(tallies, {}, &Tally::key);
  return as_measurement(tallies);
}

std::vector<std::uint64_t> histogram_in(std::span<const Tally> tallies, std::uint64_t number) {
  const auto start_of = [&](std::uint64_t histogram) {
    return std::ranges::lower_bound(tallies, histogram << bin_bits, {}, &Tally::key);
  };
  const std::span own(start_of(number), start_of(number + 1));
  std::vector<std::uint64_t> counts(own.empty() ? 0 : own.back().key - (number << bin_bits) + 1);
  for (const auto& [key, value] : own) counts.at(key - (number << bin_bits)) += value;
  return counts;
}

}  // namespace clfilter::detail
