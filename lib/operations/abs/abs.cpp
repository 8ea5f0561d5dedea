// The absolute value of each sample.

#include "operations/common/declaring.hpp"
#include "operations/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

class AbsoluteValue final : public Filter {
 public:
  explicit AbsoluteValue(SampleType real) : Filter({.name = "abs"}), real_(real) {}

  void run(const FilterCall& call) const override {
    if (call.session.on_reference())
      return map_on_reference(call.session, real_, call.inputs, call.out,
                              [](auto x, auto) { return std::abs(x); });
    launch_pointwise(call.session, "", real_, {"absolute", {"abs/abs.cl"}, {}}, call.inputs, call.out);
  }

 private:
  SampleType real_;
};

void plan_abs(GraphBuilder& builder, const Settings&) {
  builder.add(std::make_shared<AbsoluteValue>(builder.real()), builder.result_type(builder.real()));
}

}  // namespace

Descriptor describe_abs() {
  return {{.name = "abs",
           .option = "--abs",
           .summary = "The absolute value of each sample",
           .checks = {{"plain", with({}), float_first()}}},
          plan_abs};
}

}  // namespace clfilter::detail
