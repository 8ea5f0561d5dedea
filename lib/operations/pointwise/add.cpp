// The weighted sum of two images.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/calibrated.hpp"

namespace clfilter::detail {
namespace {

void plan_add(GraphBuilder& builder, const Settings& settings) {
  ImageNumber second = second_image(builder, "add", "second");
  const auto& weights = setting<std::vector<double>>(settings, "weights");
  const CalibratedSum calibrated(builder, builder.meaning_of("second"), weights[0], weights[1]);
  for (const double weight : {weights[0], calibrated.weight})
    require_finite(weight, "a weight of add", builder.real());
  builder.meaning = calibrated.meaning;
  const Expression sum = weighted_pair(weights[0], calibrated.weight);
  const SampleType type = builder.result_type(builder.real());
  const Alpha alpha = alpha_in(settings);
  if (alpha != Alpha::separate) second = with_hidden_as(builder, second, 0);
  add_expression(builder, "add", keeping_alpha(builder, alpha, sum), second, type);
  hide_gaps_of_map(builder, alpha, second, builder.meaning_of("second"));
}

}  // namespace

Descriptor describe_add() {
  const auto weighted = [](const Operand& other) {
    return Settings{{"second", other}, {"weights", "0.75,-0.3"}};
  };
  return {
      {.name = "add",
       .option = "--add",
       .summary = "The weighted sum of two images",
       .formula = "out = A * image + B * second",
       .effect = {Levels::computes},
       .argument = Parameter{"second", Kind::image, "FILE",
                             "An image or an @NAME of the same size and channel count"},
       .options = {{"weights", Kind::pair, "A,B", "The weights of the two images", "1,1"}, alpha_option()},
       .checks = {{"weighted", weighted, rgb_first()}}},
      plan_add};
}

}  // namespace clfilter::detail
