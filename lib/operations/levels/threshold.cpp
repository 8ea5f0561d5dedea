// Masks of what lies above a level: a given one, one that is found in the histogram, or one for each window.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/levels/search.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/filters.hpp"

namespace clfilter::detail {
namespace {

/// The samples of a mask.
struct MaskSamples {
  explicit MaskSamples(const GraphBuilder& builder)
      : yes(builder.full_output()), has_missing(builder.missing) {}

  Expression where(const Expression& condition, const Expression& sample) const {
    const Expression no(Operator::zero);
    return choose(condition, yes, has_missing ? choose(is_nan(sample), sample, no) : no);
  }

  double yes;
  bool has_missing;
};

void check_threshold(const Settings& settings) {
  if (const auto* word = std::get_if<std::string>(&settings.at("level"));
      word != nullptr && word->ends_with('%'))
    percent_in(*word);
}

void plan_threshold(GraphBuilder& builder, const Settings& settings) {
  const Alpha alpha = alpha_in(settings);
  const MaskSamples mask(builder);
  const Expression x = first_sample();
  builder.meaning.has_new_alpha |= alpha == Alpha::separate;
  if (const auto* level = std::get_if<double>(&settings.at("level"))) {
    const Expression above =
        mask.where(is_less(require_finite(*level, "the threshold", builder.real()), x), x);
    return add_expression(builder, "threshold", keeping_alpha(builder, alpha, above), {},
                          builder.result_type(builder.real()));
  }
  const auto& word = setting<std::string>(settings, "level");
  const double percent = word.ends_with('%') ? percent_in(word) : 0;
  const LevelSearch search(builder, word.ends_with('%') ? "percentiles" : word, {percent, percent});
  // A level between two integers must not be rounded up to the higher.
  const bool are_whole = builder.meaning.own_integers.has_value();
  const auto above = [=](std::span<const LevelSearch::Found> channels) {
    const auto level_of = [&](const LevelSearch::Found& found) {
      return are_whole ? std::floor(found.levels[0]) : found.levels[0];
    };
    return mask.where(is_less(of_each_channel(channels, level_of), x), x);
  };
  without_hidden(builder, alpha, [&](SampleType type) {
    add_level_search(builder, "threshold", search, above, {builder.current()}, type, 1);
  });
}

Kernel ones_under(const Footprint& footprint) {
  const Window size = footprint.size();
  if (footprint.is_rectangle())
    return Kernel::ones({size.width, size.height, size.depth}).with_anchor(footprint.anchor());
  std::vector<double> weights(area_of(size));
  for (const Footprint::Chord& chord : footprint.chords())
    std::fill_n(&weights[(chord.z * size.height + chord.y) * size.width + chord.x], chord.length, 1);
  return Kernel({size.width, size.height, size.depth}, std::move(weights)).with_anchor(footprint.anchor());
}

void plan_local_threshold(GraphBuilder& builder, const Settings& settings) {
  const char* name = "local threshold";
  const Footprint footprint = footprint_for(builder, settings);
  const auto& border = setting<Border>(settings, "border");
  const Alpha alpha = heeds_alpha(builder, alpha_in(settings)) ? Alpha::keep : Alpha::separate;
  const Shape shape = builder.shape();
  const ImageNumber image = builder.current();
  builder.keep_for_later(image);
  const auto sum_of = [&](const Expression& summand, const Border& beyond) {
    return beside(builder, image, [&] {
      add_expression(builder, name, keeping_alpha(builder, alpha, summand), {},
                     summand.is_identity() ? shape.type : builder.real());
      plan_sum(builder, ones_under(footprint),
               {.name = name, .border = beyond, .alpha = alpha, .ends_step = false, .may_clip = false});
    });
  };
  if (border.mode() == Border::keep)
    throw InvalidArgument(Message(cat(name, " cannot take the border 'keep'; use "))
                          << Mention{"border", "clamp"});
  std::vector<ImageNumber> inputs{sum_of(first_sample(), border)};
  const Expression sum = Expression::sample(1);
  const auto count = static_cast<double>(footprint.count());
  const Expression x = first_sample();
  const double offset = require_finite(setting<double>(settings, "offset"), "the offset", builder.real());
  // The sum of floats is rounded, and a flat area must not lie above its own mean for that. That of integers
  // is exact.
  const bool is_exact = is_integer(shape.type) && border.mode() != Border::ignore;
  const double slack = is_exact ? 0 : builder.real() == SampleType::f64 ? 0x1p-48 : 0x1p-20;
  Expression is_above = is_less(multiply_add(absolute(sum), slack, sum) + offset * count, x * count);
  if (setting<std::string>(settings, "rule") == "sauvola") {
    const Border squared =
        border.mode() == Border::zero ? Border::constant(border.value() * border.value()) : border;
    inputs.push_back(sum_of(x * x, squared));
    const SampleType given =
        builder.meaning.is_on_output_scale ? builder.output_type() : builder.pipeline_input().type;
    const double half_range = is_integer(given)
                                  ? (full_scale(given) - lowest_of(given)) / 2 /
                                        (builder.meaning.is_on_output_scale ? builder.output_gain() : 1)
                                  : 1;
    const double k = require_finite(setting<double>(settings, "k"), "k", builder.real());
    const Expression mean = sum * (1 / count);
    const Expression deviation = root_of(greatest(
        multiply_add(Expression::sample(2), 1 / count, Expression(Operator::negate, {mean * mean})), 0));
    is_above = is_less(multiply_add(mean, multiply_add(deviation, k / half_range, 1 - k), offset), x);
  }
  builder.go_on_from(inputs[0]);
  inputs.insert(inputs.begin(), part_under(builder, image, footprint.anchor()));
  builder.meaning.has_new_alpha |= alpha == Alpha::separate;
  builder.add(make_pointwise(name, builder.real(),
                             keeping_alpha(builder, alpha, MaskSamples(builder).where(is_above, x)),
                             std::vector(inputs.size() + 1, shape.channels), shape.alpha),
              inputs, builder.result_type(builder.real()));
}

}  // namespace

Descriptor describe_threshold() {
  using enum SampleType;
  const auto at = [](const char* level) { return with({{"level", level}}); };
  return {{.name = "threshold",
           .option = "--threshold",
           .summary = "Make a mask of what lies above a level, which may be found automatically",
           .formula = "samples above T become 1 in floats, or the highest value in integers, and the rest 0",
           .effect = {Levels::masks},
           .argument = Parameter{"level",
                                 Kind::number,
                                 "T",
                                 "The highest value that gives 0, a percentile as in 99%, or a rule",
                                 "",
                                 {},
                                 {"otsu", "li", "yen", "triangle"},
                                 true},
           .options = {alpha_option()},
           .checks = {{"plain", with({{"level", 100.0}}), {layout(u8, 4, true)}},
                      {"otsu", at("otsu"), {layout(u8, 3), layout(f32, 2, true), volume_layout(u16, 5, 2)}},
                      with_missing({"li", at("li"), {layout(i16, 1)}}),
                      {"percentile", at("37.5%"), {layout(f32, 1), layout(f64, 1)}}}},
          plan_threshold,
          check_threshold};
}

Descriptor describe_local_threshold() {
  return {
      {.name = "local_threshold",
       .option = "--local-threshold",
       .summary = "Make a mask in uneven light, with a level from each window",
       .formula =
           "above mean + offset, or by Sauvola's rule above mean * (1 + k * (deviation / r - 1)) + offset",
       .effect = {Levels::masks},
       .argument = footprint_argument(),
       .options = {{"rule", Kind::choice, "RULE", "The level of a window", "mean", {}, {"mean", "sauvola"}},
                   {"offset", Kind::number, "B", "Add B to the window's level", "0"},
                   {"k", Kind::number, "K",
                    "How far Sauvola's level lies below the mean where there is no contrast", "0.2"},
                   border_option(),
                   alpha_option()},
       .checks = {{"sauvola", with({{"size", "15"}, {"rule", "sauvola"}}), {layout(SampleType::u8, 1)}}}},
      plan_local_threshold};
}

}  // namespace clfilter::detail
