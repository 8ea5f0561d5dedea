// The weighted sum of an image and a second image or a number, and their difference.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/calibrated.hpp"

namespace clfilter::detail {
namespace {

/// The number is a physical value.
void add_number(GraphBuilder& builder, const char* name, const Settings& settings, double own_weight,
                double number) {
  const double summand = CalibratedSum(builder, {.is_stated = true}, own_weight, number).weight;
  for (const double each : {own_weight, summand})
    require_finite(each, cat("a number of ", name), builder.real());
  builder.meaning = builder.meaning.weighted(own_weight, summand, builder.full_output());
  add_expression(
      builder, name,
      keeping_alpha(builder, alpha_in(settings), multiply_add(first_sample(), own_weight, summand)), {},
      builder.result_type(builder.real()));
}

void add_weighted(GraphBuilder& builder, const char* name, const Settings& settings,
                  const std::vector<double>& weights) {
  if (const auto* number = std::get_if<double>(&settings.at("second")))
    return add_number(builder, name, settings, weights[0], weights[1] * *number);
  ImageNumber second = second_image(builder, name, "second");
  const CalibratedSum calibrated(builder, builder.meaning_of("second"), weights[0], weights[1]);
  for (const double weight : {weights[0], calibrated.weight})
    require_finite(weight, "a weight of add", builder.real());
  builder.meaning = calibrated.meaning;
  const Expression sum = weighted_pair(weights[0], calibrated.weight);
  const SampleType type = builder.result_type(builder.real());
  const Alpha alpha = alpha_in(settings);
  if (alpha != Alpha::separate) second = with_hidden_as(builder, second, 0);
  add_expression(builder, name, keeping_alpha(builder, alpha, sum), second, type);
  hide_gaps_of_map(builder, alpha, second, builder.meaning_of("second"));
}

Parameter second_argument() {
  return {"second", Kind::image_or_number, "B", "A number, or an image of the same size and channel count"};
}

}  // namespace

Descriptor describe_add() {
  const auto weighted = [](const Operand& other) {
    return Settings{{"second", other}, {"weights", "0.75,-0.3"}};
  };
  return {
      {.name = "add",
       .option = "--add",
       .summary = "Add a second image or a number, with a weight for each",
       .formula = "out = U * image + V * second",
       .effect = {Levels::computes},
       .uses_scale = true,
       .argument = second_argument(),
       .options = {{"weights", Kind::pair, "U,V", "The weights of the two images", "1,1"}, alpha_option()},
       .checks = {{"weighted", weighted, rgb_first()}}},
      [](GraphBuilder& builder, const Settings& settings) {
        add_weighted(builder, "add", settings, setting<std::vector<double>>(settings, "weights"));
      }};
}

Descriptor describe_subtract() {
  return {{.name = "subtract",
           .option = "--subtract",
           .summary = "Subtract a second image or a number",
           .effect = {Levels::computes},
           .uses_scale = true,
           .argument = second_argument(),
           .options = {alpha_option()},
           .checks = {{"number", with({{"second", 7.5}}), {layout(SampleType::f32, 1)}}}},
          [](GraphBuilder& builder, const Settings& settings) {
            add_weighted(builder, "subtract", settings, {1, -1});
          }};
}

}  // namespace clfilter::detail
