#include "primitives/objects/tally.hpp"

#include <unordered_map>

#include "graph/records.hpp"

namespace clfilter::detail {
namespace {

/// One thread's records, and the rows that it is looking at.
template <class Record>
class Tallies {
 public:
  /// Calls `add(record, y, z, begin, end, values)` for each run of one label in a row.
  template <class Add>
  void add_row(const TallyArea& area, const HostChannel& labels, const HostChannel* values, std::size_t row,
               Add&& add) {
    const Shape& shape = labels.shape();
    labels_.resize(shape.width + 1);
    values_.resize(shape.width);
    labels.read(row, labels_.data());
    if (values != nullptr) values->read(row, values_.data());
    for (std::size_t begin = 0, end = 0; begin < shape.width; begin = end) {
      const std::uint64_t bits = labels_[begin];
      labels_.back() = ~bits;
      while (labels_[++end] == bits) {
      }
      if (const std::uint32_t label = bits != 0 ? checked_label(bits, labels) : 0)
        add(record_for(area.key_for(label)), row % shape.height, row / shape.height, begin, end,
            values_.data());
    }
  }

  std::vector<Record> in_order() {
    if (!std::ranges::is_sorted(records_, {}, &Record::key)) std::ranges::sort(records_, {}, &Record::key);
    return std::move(records_);
  }

 private:
  Record& record_for(std::uint64_t key) {
    // Most runs go on with a label of the row above.
    std::size_t& recent = recent_[key % recent_.size()];
    if (recent >= records_.size() || records_[recent].key != key) {
      recent = places_.try_emplace(key, records_.size()).first->second;
      if (recent == records_.size()) records_.push_back({.key = key});
    }
    return records_[recent];
  }

  std::vector<std::uint64_t> labels_, values_;
  std::vector<Record> records_;
  std::unordered_map<std::uint64_t, std::size_t> places_;
  std::array<std::size_t, 1024> recent_{};
};

template <class Record, class Add>
std::vector<Record> tally_runs(Host& host, const TallyArea& area, const HostChannel& labels,
                               const HostChannel* values, Add&& add) {
  const std::size_t rows = all_rows(labels.shape());
  const std::size_t each = divide_up(std::size_t{1} << 18, labels.shape().width);
  std::vector<Tallies<Record>> tallies(host.threads());
  share_tasks(&host, divide_up(rows, each),
              64.0 * static_cast<double>(std::min(each, rows) * labels.shape().width), 0,
              [&](std::size_t task, std::size_t worker) {
                for (std::size_t row = task * each; row < std::min(rows, (task + 1) * each); ++row)
                  tallies[worker].add_row(area, labels, values, row, add);
              });
  std::vector<Record> all;
  for (Tallies<Record>& own : tallies) all = merged_records<Record>(all, own.in_order());
  return all;
}

/// The least and the greatest key that a label's values may have.
std::array<std::uint64_t, 2> keys_around(const LabelPlace& place, const SampleFormat& values) {
  if (values.size < 8) return {place.least, place.greatest};
  return {place.least << 32, place.greatest << 32 | UINT32_MAX};
}

}  // namespace

void LabelPlace::include(const LabelPlace& other) {
  count += other.count;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    lowest[axis] = std::min(lowest[axis], other.lowest[axis]);
    highest[axis] = std::max(highest[axis], other.highest[axis]);
    total[axis] += other.total[axis];
  }
  least = std::min(least, other.least);
  greatest = std::max(greatest, other.greatest);
}

bool LabelPlace::has_sums(const SampleFormat& values) const {
  return least <= greatest && std::ranges::all_of(keys_around(*this, values), [&](std::uint64_t each) {
           return values.fraction_bits == 0 ||
                  (device_code::bits_of_key(each, &values) & values.magnitude) < values.largest;
         });
}

SumRule LabelPlace::sum_rule(const SampleFormat& values) const {
  using namespace device_code;
  const auto [least_key, greatest_key] = keys_around(*this, values);
  SumRule rule{0, least_key, greatest_key, static_cast<std::uint32_t>(key), 0, 0};
  if (!has_sums(values)) return rule;
  const std::uint64_t low = bits_of_key(least_key, &values);
  const std::uint64_t high = bits_of_key(greatest_key, &values);
  // The largest value gets 62 bits.
  if (values.fraction_bits != 0)
    rule.power = static_cast<std::int16_t>(
        61 - values.fraction_bits - std::max(whole_exponent(low, &values), whole_exponent(high, &values)));
  rule.origin = scaled_value(low, &values, rule.power);
  rule.spare_bits = static_cast<std::int16_t>(std::bit_width(above_origin(high, &values, &rule) >> 32));
  return rule;
}

void LabelValues::include(const LabelValues& other) {
  *this = {key,
           count + other.count,
           highs + other.highs,
           lows + other.lows,
           squares + other.squares,
           std::min(least, other.least),
           std::max(greatest, other.greatest),
           std::min(least_at, other.least_at),
           std::min(greatest_at, other.greatest_at)};
}

std::vector<LabelPlace> places_on_host(Host& host, const TallyArea& area, const HostChannel& labels,
                                       const HostChannel* values) {
  using namespace device_code;
  const auto add = [&](LabelPlace& place, std::size_t y, std::size_t z, std::size_t begin, std::size_t end,
                       const std::uint64_t* samples) {
    const std::uint64_t count = end - begin;
    const LabelPlace::Axes first{area.corner[0] + begin, area.corner[1] + y, area.corner[2] + z};
    LabelPlace run{0,
                   count,
                   first,
                   {first[0] + count - 1, first[1], first[2]},
                   {first[0] * count + count * (count - 1) / 2, first[1] * count, first[2] * count}};
    for (std::size_t x = begin; values != nullptr && x < end; ++x) {
      if (is_missing(samples[x], &values->format)) continue;
      const std::uint64_t leading = leading_bits(key_of_bits(samples[x], &values->format), &values->format);
      run.least = std::min(run.least, leading);
      run.greatest = std::max(run.greatest, leading);
    }
    place.include(run);
  };
  return tally_runs<LabelPlace>(host, area, labels, values, add);
}

std::vector<LabelValues> values_on_host(Host& host, const TallyArea& area, std::span<const SumRule> rules,
                                        const HostChannel& labels, const HostChannel& values) {
  using namespace device_code;
  const auto rule_for = [&](std::uint32_t label) {
    const std::size_t without_gaps = label - rules[0].label;
    if (without_gaps < rules.size() && rules[without_gaps].label == label) return rules[without_gaps];
    return *std::ranges::lower_bound(rules.first(rules.size() - 1), label, {}, &SumRule::label);
  };
  const auto add = [&](LabelValues& sums, std::size_t y, std::size_t z, std::size_t begin, std::size_t end,
                       const std::uint64_t* samples) {
    const SumRule rule = rule_for(static_cast<std::uint32_t>(sums.key));
    const SampleFormat format = values.format;
    LabelValues run;
    // A run is too short for the first two sums to carry.
    for (std::size_t x = begin; x < end; ++x) {
      if (is_missing(samples[x], &format)) continue;
      const std::uint64_t key = key_of_bits(samples[x], &format);
      const std::uint64_t whole = above_origin(samples[x], &format, &rule);
      const std::uint64_t high = whole >> rule.spare_bits & UINT32_MAX;
      ++run.count;
      run.highs.low += high;
      run.lows.low += whole & ((std::uint64_t{1} << rule.spare_bits) - 1);
      run.squares = run.squares + high * high;
      run.least = std::min(run.least, key);
      run.greatest = std::max(run.greatest, key);
      if (key == rule.least_key) run.least_at = std::min(run.least_at, area.pixel_at(x, y, z));
      if (key == rule.greatest_key) run.greatest_at = std::min(run.greatest_at, area.pixel_at(x, y, z));
    }
    sums.include(run);
  };
  return tally_runs<LabelValues>(host, area, labels, &values, add);
}

}  // namespace clfilter::detail
