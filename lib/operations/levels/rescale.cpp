// Maps a range of values, given or measured, to that of the output's type.

#include "methods/pointwise/expression.hpp"
#include "operations/common/declaring.hpp"
#include "operations/levels/search.hpp"
#include "operations/levels/stretch.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// With one range for all channels and frames.
class RescaleOwnRange final : public Filter {
 public:
  RescaleOwnRange(SampleType real, const Stretch& stretch, ImageNumber key)
      : Filter({.name = "rescale", .measures = Measures::always}),
        real_(real),
        stretch_(stretch),
        key_(key) {}

  Measurement measure(const MeasureCall& call) const override {
    return as_measurement(std::vector{measure_extent(call.lowering, real_, call.in())});
  }

  Measurement merge(const Measurement& first, const Measurement& second) const override {
    Extent both = extent_in(first);
    both.include(extent_in(second));
    return as_measurement(std::vector{both});
  }

  void run(const FilterCall& call) const override {
    const auto [low, high] = extent_in(call.measured(key_));
    if (call.note)
      call.note(real_ == SampleType::f32
                    ? cat("range ", static_cast<float>(low), ",", static_cast<float>(high))
                    : cat("range ", low, ",", high));
    // An image of one value goes to the low end.
    const Expression stretched = stretch_.from(std::isfinite(low) ? low : 0, high > low ? high : INFINITY);
    emit_expression(call.lowering, {stretched, real_, call.inputs, call.out});
  }

 private:
  static Extent extent_in(const Measurement& measurement) {
    if (measurement.size() != 2) refuse_measurement();
    return records_in<Extent>(measurement)[0];
  }

  SampleType real_;
  Stretch stretch_;
  ImageNumber key_;
};

/// Of a text such as "1%,99%".
LevelSearch::Pair percents_in(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2) throw InvalidArgument(cat(in_quotes(text), " is not two percentages, as in 1%,99%"));
  const LevelSearch::Pair percents{percent_in(parts[0]), percent_in(parts[1])};
  if (percents[0] >= percents[1])
    throw InvalidArgument(cat("the first percentage of ", in_quotes(text), " must be the lower"));
  return percents;
}

void check_rescale(const Settings& settings) {
  if (const auto* text = std::get_if<std::string>(&settings.at("range")); text != nullptr && *text != "auto")
    percents_in(*text);
}

void add_between_percentiles(GraphBuilder& builder, const LevelSearch& search, SampleType type) {
  const auto stretched = [stretch = Stretch(builder)](std::span<const LevelSearch::Found> channels) {
    // Where the two are equal, as among a few bright spots, the highest sample takes the place of the second.
    const auto high_of = [](const LevelSearch::Found& found) {
      const auto [low, high] = found.levels;
      return high > low ? high : found.range.high > low ? found.range.high : INFINITY;
    };
    return stretch.from(
        of_each_channel(channels, [](const LevelSearch::Found& found) { return found.levels[0]; }),
        of_each_channel(channels, high_of));
  };
  add_level_search(builder, "rescale", search, stretched, {builder.current()}, type, 2);
}

void plan_rescale(GraphBuilder& builder, const Settings& settings) {
  const Alpha alpha = alpha_in(settings);
  const Stretch stretch(builder);
  builder.meaning.has_new_alpha |= alpha == Alpha::separate;
  if (const auto* text = std::get_if<std::string>(&settings.at("range"))) {
    return without_hidden(builder, alpha, [&](SampleType type) {
      if (*text != "auto")
        return add_between_percentiles(builder, LevelSearch(builder, "percentiles", percents_in(*text)),
                                       type);
      builder.add(std::make_shared<RescaleOwnRange>(builder.real(), stretch, builder.next()), type);
    });
  }
  const auto& range = setting<std::vector<double>>(settings, "range");
  const double low = require_finite(range[0], "the range", builder.real());
  const double high = require_finite(range[1], "the range", builder.real());
  if (marker_in(builder.real(), low) == marker_in(builder.real(), high))
    throw InvalidArgument(cat("the ends of the range to rescale are equal in ", to_string(builder.real())));
  add_expression(builder, "rescale", keeping_alpha(builder, alpha, stretch.from(low, high)), {},
                 builder.result_type(builder.real()));
}

}  // namespace

Descriptor describe_rescale() {
  using enum SampleType;
  return {{.name = "rescale",
           .option = "--rescale",
           .summary = "Stretch the contrast, so that a range fills the output type's (0 to 1 for floats)",
           .effect = {Levels::stretches},
           .argument = Parameter{"range",
                                 Kind::pair,
                                 "LO,HI",
                                 "The two values that become black and white, percentiles as in 1%,99%, or "
                                 "auto for the whole range",
                                 "",
                                 {},
                                 {"auto"},
                                 true},
           .options = {alpha_option()},
           .checks = {{"auto", with({{"range", "auto"}}), {layout(f32, 1), layout(u16, 2, true)}},
                      {"percentiles", with({{"range", "2%,90%"}}), {layout(u16, 3), layout(f32, 1)}}}},
          plan_rescale,
          check_rescale};
}

}  // namespace clfilter::detail
