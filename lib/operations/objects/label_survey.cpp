#include "operations/objects/label_survey.hpp"

#include "graph/records.hpp"
#include "methods/objects/objects.hpp"

namespace clfilter::detail {
namespace {

/// It starts with the number of places.
Measurement joined_lists(std::span<const LabelPlace> places, std::span<const LabelValues> values) {
  Measurement words{places.size()};
  words.reserve(1 + (places.size_bytes() + values.size_bytes()) / sizeof(std::uint64_t));
  const auto add = [&](std::span<const std::byte> bytes) {
    const auto* first = reinterpret_cast<const std::uint64_t*>(bytes.data());
    words.insert(words.end(), first, first + bytes.size() / sizeof(std::uint64_t));
  };
  add(std::as_bytes(places));
  add(std::as_bytes(values));
  return words;
}

bool reaches_into(const LabelPlace& place, const Region& region) {
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    if (std::cmp_less(place.highest[axis], region.axes[axis].begin) ||
        std::cmp_greater_equal(place.lowest[axis], region.axes[axis].end()))
      return false;
  }
  return true;
}

/// For the labels that may lie in a region.
std::vector<SumRule> rules_for(const LabelSurvey::Records& known, std::uint64_t series, const Region& region,
                               const SampleFormat& values) {
  std::vector<SumRule> rules;
  rules.reserve(known.places_in(series).size());
  for (const LabelPlace& place : known.places_in(series)) {
    if (!reaches_into(place, region)) continue;
    SumRule& rule = rules.emplace_back(place.sum_rule(values));
    if (known.values.empty()) continue;
    const LabelValues& found = known.values[&place - known.places.data()];
    rule.least_key = found.least;
    rule.greatest_key = found.greatest;
  }
  return rules;
}

template <class Record>
void append_to(std::vector<Record>& all, std::vector<Record> more) {
  if (all.empty()) return all.swap(more);
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

LabelSurvey::Records::Records(const Measurement& measurement) {
  if (measurement.empty()) return;
  constexpr std::size_t words_each = sizeof(LabelPlace) / sizeof(std::uint64_t);
  if (measurement[0] > (measurement.size() - 1) / words_each) refuse_measurement();
  places = records_within<LabelPlace>(std::span(measurement).subspan(1, measurement[0] * words_each));
  values = records_within<LabelValues>(std::span(measurement).subspan(1 + measurement[0] * words_each));
  if (!places.empty() && !values.empty() && places.size() != values.size()) refuse_measurement();
}

std::span<const LabelPlace> LabelSurvey::Records::places_in(std::uint64_t series) const {
  const auto start_of = [&](std::uint64_t number) {
    return std::ranges::lower_bound(places, number << 32, {}, &LabelPlace::key);
  };
  return {start_of(series), start_of(series + 1)};
}

LabelSurvey::LabelSurvey(const char* name, const GraphBuilder& builder, const std::vector<Image>& inputs,
                         int trips)
    : ChannelFilter({.name = name,
                     .scratch = 2,
                     .fixed_bytes = fewest_tally_slots * (tally_slot_bytes + sizeof(SumRule)),
                     .measures = Measures::always,
                     .measuring_rounds = trips,
                     .measured_inputs = trips > 1 ? 2U : 1U,
                     .follows_data = true},
                    builder, inputs),
      whole_(builder.shape_of(inputs[0].number)),
      channels_(std::max(whole_.channels, builder.shape_of(inputs.back().number).channels)) {
  if (std::max({whole_.width, whole_.height, whole_.depth}) >
      UINT64_MAX / (whole_.width * whole_.height * whole_.depth))
    throw InvalidArgument(cat("the sums for a centroid could overflow in an image of ", to_string(whole_)));
}

Measurement LabelSurvey::measure(const MeasureCall& call) const {
  const Records known(call.earlier);
  const auto start = [&](std::size_t axis) {
    return static_cast<std::uint64_t>(call.region.axes[axis].begin);
  };
  std::vector<LabelPlace> places;
  std::vector<LabelValues> values;
  for (std::size_t frame = 0; frame < call.region.axes[3].size; ++frame) {
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      std::vector<Channel> own =
          channel_of_each(call.inputs.first(properties.measured_inputs), static_cast<int>(channel));
      for (Channel& each : own) each = each.crop(frame_of(each.shape(), frame));
      const TallyArea area{(start(3) + frame) * channels_ + channel, whole_, {start(0), start(1), start(2)}};
      if (call.earlier.empty()) {
        append_to(places, tally_places(call.lowering, area, own));
      } else {
        append_to(values, tally_values(call.lowering, area,
                                       rules_for(known, area.series, call.region, own[1].format), own));
      }
    }
  }
  return joined_lists(places, values);
}

Measurement LabelSurvey::merge(const Measurement& first, const Measurement& second) const {
  const Records a(first);
  const Records b(second);
  return joined_lists(merged_records(a.places, b.places), merged_records(a.values, b.values));
}

Measurement LabelSurvey::conclude(Measurement merged, const Measurement& earlier) const {
  if (earlier.empty()) return merged;
  const std::span places = Records(earlier).places;
  const std::span values = Records(merged).values;
  if (!std::ranges::equal(places, values, {}, &LabelPlace::key, &LabelValues::key))
    throw InvalidArgument("the labels have changed since they were listed");
  return joined_lists(places, values);
}

}  // namespace clfilter::detail
