// The weighted sum of two images.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/common/pointwise.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/calibrated.hpp"
#include "operations/pointwise/chain.hpp"

namespace clfilter::detail {
namespace {

class Addition final : public Filter {
 public:
  Addition(SampleType real, const Formula& sum) : Filter({.name = "add"}), real_(real), sum_(sum) {}

  std::shared_ptr<const Filter> followed_by(const Formulas& more) const override {
    return make_pointwise("add", real_, concatenated({sum_}, more));
  }

  void run(const FilterCall& call) const override {
    if (call.session.on_reference())
      return run_chain(call.session, real_, chain_for(call, {sum_}), call.in(), call.out);
    launch_pointwise(call.session, cat("add-", to_string(call.in().shape.type)), real_,
                     {"add", {"add/add.cl"}, Constants().set("SECOND_TYPE", call.inputs[1].shape.type)},
                     call.inputs, call.out, {sum_.a, sum_.b});
  }

 private:
  SampleType real_;
  Formula sum_;
};

void plan_add(GraphBuilder& builder, const Settings& settings) {
  ImageNumber second = second_image(builder, "add", "second");
  const auto& weights = setting<std::vector<double>>(settings, "weights");
  const CalibratedSum calibrated(builder, builder.meaning_of("second"), weights[0], weights[1]);
  for (const double weight : {weights[0], calibrated.weight})
    require_finite(weight, "a weight of add", builder.real());
  builder.meaning = calibrated.meaning;
  const Formula sum{Formula::Kind::add, weights[0], calibrated.weight, true};
  const SampleType type = builder.result_type(builder.real());
  const Alpha alpha = alpha_in(settings);
  if (alpha != Alpha::separate) second = with_hidden_as(builder, second, 0);
  if (heeds_alpha(builder, alpha)) {
    add_formulas(builder, "add", keeping_alpha(builder, alpha, {sum}), second, type);
    return hide_gaps_of_map(builder, alpha, second, builder.meaning_of("second"));
  }
  if (!builder.try_join({sum}, second, type))
    builder.add(std::make_shared<Addition>(builder.real(), sum), {builder.current(), second}, type);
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
      plan_add,
      nullptr,
      pointwise_schedules()};
}

}  // namespace clfilter::detail
