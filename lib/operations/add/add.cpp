// The weighted sum of two images.

#include "operations/common/declaring.hpp"
#include "operations/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

class Addition final : public Filter {
 public:
  Addition(SampleType real, double a, double b) : Filter({.name = "add"}), real_(real), a_(a), b_(b) {}

  void run(const FilterCall& call) const override {
    if (call.session.on_reference()) {
      return map_on_reference(call.session, real_, call.inputs, call.out,
                              [&]<class Real>(Real first, Real second) {
                                return std::fma(static_cast<Real>(b_), second, static_cast<Real>(a_) * first);
                              });
    }
    launch_pointwise(call.session, cat("add-", to_string(call.in().shape.type)), real_,
                     {"add", {"add/add.cl"}, Constants().set("SECOND_TYPE", call.inputs[1].shape.type)},
                     call.inputs, call.out, {a_, b_});
  }

 private:
  SampleType real_;
  double a_;
  double b_;
};

void plan_add(GraphBuilder& builder, const Settings& settings) {
  const Shape first = with_type(builder.shape(), builder.pipeline_input().type);
  const Shape& second = setting<Operand>(settings, "second").shape();
  if (!has_same_size(first, second)) {
    throw InvalidArgument(
        cat("add needs two images of one width, height and channel count, and with the same slices and "
            "frames, but they are ",
            to_string(first), " and ", to_string(second)));
  }
  const auto& weights = setting<std::vector<double>>(settings, "weights");
  for (const double weight : weights) require_finite(weight, "a weight of add", builder.real());
  builder.add(std::make_shared<Addition>(builder.real(), weights[0], weights[1]),
              {builder.current(), builder.image("second")}, builder.result_type(builder.real()));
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
       .argument = Parameter{"second", Kind::image, "FILE", "An image of the same size and channel count"},
       .options = {{"weights", Kind::pair, "A,B", "The weights of the two images", "1,1"}},
       .checks = {{"weighted", weighted, rgb_first()}}},
      plan_add,
      nullptr,
      pointwise_schedules()};
}

}  // namespace clfilter::detail
