#include "operations/levels/search.hpp"

#include <numeric>

#include "methods/pointwise/expression.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/levels/rules.hpp"

namespace clfilter::detail {
namespace {

constexpr int key_bits_at_once = 12;
constexpr int bins_of_floats = 256;
constexpr double most_values = 65536;

class LevelsFilter final : public Filter {
 public:
  LevelsFilter(const char* name, SampleType real, int channels, std::optional<LevelSearch> search,
               ImageNumber key, WithLevels expression, int shows)
      : Filter({.name = name,
                .fixed_bytes = search ? search->fixed_bytes() : 0,
                .measures = search ? Measures::always : Measures::never,
                .measuring_rounds = search ? search->rounds() : 1}),
        real_(real),
        channels_(channels),
        shows_(shows),
        search_(std::move(search)),
        key_(key),
        expression_(std::move(expression)) {}

  Measurement measure(const MeasureCall& call) const override {
    return search_.value().measure(call.lowering, call.in(), call.region, call.earlier);
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged_tallies(first, second);
  }
  Measurement conclude(Measurement merged, const Measurement& earlier) const override {
    return search_.value().conclude(merged, earlier);
  }

  void run(const FilterCall& call) const override {
    const Shape& shape = call.out.shape;
    const std::size_t first = call.placement.held.axes[3].begin * channels_;
    const auto found = LevelSearch::found_in(call.measured(key_), first, shape.frames * shape.channels);
    if (call.note && shows_ > 0) call.note(as_note(found));
    for (std::size_t frame = 0; frame < shape.frames; ++frame) {
      const Rect area{0, 0, shape.width, shape.height, 0, 0, frame, 1};
      std::vector<Plane> inputs;
      for (const Plane& input : call.inputs) inputs.push_back(input.crop(area));
      emit_expression(call.lowering,
                      {expression_(std::span(found).subspan(frame * shape.channels, shape.channels)), real_,
                       inputs, call.out.crop(area)});
    }
  }

  std::shared_ptr<const Filter> followed_by(const Expression& more) const override {
    if (more.reads(1)) return nullptr;
    const auto both = [first = expression_, more](std::span<const LevelSearch::Found> channels) {
      return more.after(first(channels));
    };
    const std::vector<LevelSearch::Found> any(std::min(channels_, 4));
    return both(any).is_short() ? std::make_shared<LevelsFilter>(properties.name, real_, channels_, search_,
                                                                 key_, both, shows_)
                                : nullptr;
  }

 private:
  std::string as_note(std::span<const LevelSearch::Found> found) const {
    constexpr std::size_t most_shown = 8;
    const auto text_of = [&](double level) {
      return real_ == SampleType::f32 ? cat(static_cast<float>(level)) : cat(level);
    };
    std::string note = shows_ == 1 ? "level" : "range";
    for (const LevelSearch::Found& each : found.first(std::min(found.size(), most_shown)))
      note += cat(" ", text_of(each.levels[0]), shows_ > 1 ? cat(",", text_of(each.levels[1])) : "");
    return found.size() > most_shown ? note + " ..." : note;
  }

  SampleType real_;
  int channels_, shows_;
  std::optional<LevelSearch> search_;
  ImageNumber key_;
  WithLevels expression_;
};

}  // namespace

/// What is known of one series. A measurement that a round has concluded is a list of these.
struct LevelSearch::Series {
  /// A sample that is looked for. A percentile lies between two.
  struct Wanted {
    std::int64_t first_key;  ///< Of the bins that the next round counts.
    std::uint64_t rank;      ///< Among the samples from that key on.
  };

  /// The first that is looked for in the same bins as this one.
  std::size_t first_like(std::size_t k) const {
    return static_cast<std::size_t>(std::ranges::find(wanted, wanted[k].first_key, &Wanted::first_key) -
                                    wanted.begin());
  }

  Found found{};
  std::array<Wanted, 4> wanted{};
  Pair fractions{};        ///< How far each percentile lies from its first sample towards its second.
  std::int64_t shift = 0;  ///< As in BinRule. It is -1 when the levels are known.
  std::uint64_t has_ranks = 0;
};

LevelSearch::LevelSearch(const GraphBuilder& builder, std::string rule, const Pair& percents)
    : rule_(std::move(rule)),
      percents_(percents),
      real_(builder.real()),
      whole_(builder.shape()),
      integers_(builder.meaning.own_integers) {}

bool LevelSearch::is_by_keys() const {
  return rule_ == "percentiles" && (!integers_ || is_wide_integer(*integers_));
}

bool LevelSearch::has_bin_for_each_value(const Extent& range) const {
  return integers_ && range.high - range.low < most_values;
}

int LevelSearch::rounds() const {
  if (rule_ == "range" || (integers_ && size_of(*integers_) == 1)) return 1;
  return 1 + (is_by_keys() ? static_cast<int>(divide_up(8 * size_of(real_), key_bits_at_once)) : 1);
}

std::size_t LevelSearch::fixed_bytes() const {
  const std::size_t bins = rule_ == "range"                       ? 0
                           : is_by_keys()                         ? 1 << key_bits_at_once
                           : integers_ && size_of(*integers_) > 1 ? most_values
                                                                  : bins_of_floats;
  return channels_at_once(whole_) * bins * sizeof(std::uint32_t) + 1024;
}

std::vector<LevelSearch::Series> LevelSearch::started(const std::vector<Extent>& ranges) const {
  std::vector<Series> all(ranges.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Extent range = ranges[k].low <= ranges[k].high ? ranges[k] : Extent{0, 0};
    all[k].found = {{range.low, range.high}, range};
    const std::int64_t first_key = key_of_value(range.low, real_);
    all[k].wanted.fill({first_key, 0});
    const auto keys = static_cast<std::uint64_t>(key_of_value(range.high, real_)) - first_key;
    all[k].shift = is_by_keys() ? std::max(static_cast<int>(std::bit_width(keys)) - key_bits_at_once, 0) : 0;
  }
  return all;
}

/// None before the range is known. That of bytes is their type's.
std::vector<LevelSearch::Series> LevelSearch::series_in(const Measurement& earlier) const {
  const std::size_t count = whole_.frames * whole_.channels;
  if (rule_ != "range" && integers_ && size_of(*integers_) == 1)
    return started(std::vector(count, Extent{lowest_of(*integers_), full_scale(*integers_)}));
  std::vector<Series> all = records_in<Series>(earlier);
  if (!all.empty() && all.size() != count) refuse_measurement();
  return all;
}

Measurement LevelSearch::measure(Lowering& lowering, const Plane& part, const Region& region,
                                 const Measurement& earlier) const {
  const std::size_t first = first_series(whole_, region);
  const std::vector<Series> all = series_in(earlier);
  if (all.empty()) return tally_extents(lowering, real_, part, first);
  const std::span own = std::span(all).subspan(first, part.shape.frames * part.shape.channels);
  Measurement tallies;
  for (std::size_t k = 0; k < all[0].wanted.size(); ++k) {
    if (std::ranges::none_of(
            own, [&](const Series& series) { return series.shift >= 0 && series.first_like(k) == k; }))
      continue;
    std::vector<BinRule> rules;
    double bins = is_by_keys() ? 1 << key_bits_at_once : 1;
    for (const Series& series : own) {
      const Extent& range = series.found.range;
      rules.push_back(is_by_keys()
                          ? BinRule{{}, series.wanted[k].first_key, std::max<std::int64_t>(series.shift, 0)}
                      : has_bin_for_each_value(range) ? BinRule::of_values(range)
                                                      : BinRule::over(range, bins_of_floats, real_));
      bins = std::max(bins, rules.back().numbers[2] + 1);
    }
    const CountingJob job{real_,       part, Survey::of_plane(part.shape), rules, static_cast<int>(bins),
                          is_by_keys()};
    tallies = merged_tallies(tallies, tally_counts(lowering, job, [&](std::size_t series, std::size_t) {
                               return 4 * (first + series) + k;
                             }));
  }
  return tallies;
}

/// Finds the bin of each wanted sample, and if that is a single value, the percentiles.
void LevelSearch::narrow(Series& series, std::span<const Tally> tallies, std::size_t number) const {
  const Series before = series;
  std::array<double, 4> values{};
  const std::int64_t next_shift = std::max<std::int64_t>(series.shift - key_bits_at_once, 0);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::vector<std::uint64_t> counts = histogram_in(tallies, 4 * number + before.first_like(k));
    Series::Wanted& wanted = series.wanted[k];
    if (before.has_ranks == 0) {
      const std::uint64_t last = std::max<std::uint64_t>(std::reduce(counts.begin(), counts.end()), 1) - 1;
      const double place = static_cast<double>(last) * (percents_[k / 2] / 100);
      series.fractions[k / 2] = place - std::floor(place);
      wanted.rank = std::min(static_cast<std::uint64_t>(place) + k % 2, last);
    }
    std::uint64_t bin = 0;
    for (; bin + 1 < counts.size() && wanted.rank >= counts[bin]; ++bin) wanted.rank -= counts[bin];
    wanted.first_key =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(wanted.first_key) + (bin << series.shift));
    values[k] = is_by_keys() ? value_of_key(wanted.first_key, real_)
                             : series.found.range.low + static_cast<double>(bin);
  }
  series.has_ranks = 1;
  series.shift = series.shift == 0 ? -1 : next_shift;
  for (std::size_t k = 0; k < 2 && series.shift < 0; ++k)
    series.found.levels[k] =
        values[2 * k] + (values[2 * k + 1] / 2 - values[2 * k] / 2) * (2 * series.fractions[k]);
}

void LevelSearch::choose_threshold(Series& series, std::span<const std::uint64_t> counts) const {
  const Extent range = series.found.range;
  const bool are_values = has_bin_for_each_value(range);
  const auto empty =
      std::ranges::find_if(counts, [](std::uint64_t count) { return count != 0; }) - counts.begin();
  const double bin =
      static_cast<double>(empty) +
      (std::ssize(counts) - empty > 1 ? threshold_by(rule_, counts.subspan(empty), are_values) : 0);
  series.found.levels.fill(
      are_values ? range.low + bin
                 : range.low + (range.high / bins_of_floats - range.low / bins_of_floats) * (bin + 0.5));
}

Measurement LevelSearch::conclude(const Measurement& merged, const Measurement& earlier) const {
  std::vector<Series> all = series_in(earlier);
  if (all.empty()) return as_measurement(started(extents_in(merged, whole_.frames * whole_.channels)));
  const std::vector<Tally> tallies = records_in<Tally>(merged);
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (rule_ != "percentiles") {
      choose_threshold(all[k], histogram_in(tallies, 4 * k));
    } else if (all[k].shift >= 0) {
      narrow(all[k], tallies, k);
    }
  }
  return as_measurement(all);
}

std::vector<LevelSearch::Found> LevelSearch::found_in(const Measurement& concluded, std::size_t first,
                                                      std::size_t count) {
  constexpr std::size_t words = sizeof(Series) / sizeof(std::uint64_t);
  if ((first + count) * words > concluded.size()) refuse_measurement();
  std::vector<Found> found;
  std::ranges::transform(records_in<Series>(std::span(concluded).subspan(first * words, count * words)),
                         std::back_inserter(found), &Series::found);
  return found;
}

double percent_in(std::string_view text) {
  const std::string_view given = trim(text);
  const std::optional<double> percent =
      given.ends_with('%') ? to_number<double>(trim(given.substr(0, given.size() - 1))) : std::nullopt;
  if (!percent || !(*percent >= 0 && *percent <= 100))
    throw InvalidArgument(cat(in_quotes(text), " is no percentage from 0% to 100%"));
  return *percent;
}

ImageNumber add_level_search(GraphBuilder& builder, const char* name, const LevelSearch& search,
                             const WithLevels& expression, std::vector<ImageNumber> inputs, SampleType type,
                             int shows) {
  const auto filter = std::make_shared<LevelsFilter>(name, builder.real(), builder.shape().channels, search,
                                                     builder.next(), expression, shows);
  return builder.add(filter, std::move(inputs), type);
}

void add_with_levels_of(GraphBuilder& builder, const char* name, ImageNumber search,
                        const WithLevels& expression, std::vector<ImageNumber> inputs, SampleType type) {
  builder.add(std::make_shared<LevelsFilter>(name, builder.real(), builder.shape().channels, std::nullopt,
                                             search, expression, 0),
              std::move(inputs), type);
}

void without_hidden(GraphBuilder& builder, Alpha alpha, const std::function<void(SampleType)>& add) {
  const SampleType type = builder.result_type(builder.real());
  if (!heeds_alpha(builder, alpha)) return add(type);
  const ImageNumber before = builder.current();
  add_alpha_work(builder, {AlphaWork::Action::hide_with_alpha, NAN}, builder.real());
  add(builder.real());
  restore_hidden(builder, before, {}, type);
}

}  // namespace clfilter::detail
