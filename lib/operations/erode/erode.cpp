// Erode and dilate: the extreme of each row of the window, then the extreme of those.

#include "operations/common/declaring.hpp"
#include "operations/fold/fold.hpp"

namespace clfilter::detail {
namespace {

class Extreme final : public Filter {
 public:
  explicit Extreme(const Fold& fold)
      : Filter({.name = fold.kind == Fold::Kind::minimum ? "erode" : "dilate",
                .halo = fold.around.halo(),
                .scratch = fold.always_split() ? 1U : 0U}),
        fold_(fold) {}

  void run(const FilterCall& call) const override {
    run_fold(call.session, fold_, call.in(), call.out);
    keep_rim(call.session, fold_.real, fold_.around, call.in(), call.out);
  }

 private:
  Fold fold_;
};

template <Fold::Kind kind>
void plan_extreme(GraphBuilder& builder, const Settings& settings) {
  const Neighbourhood around = Neighbourhood::of(setting<Window>(settings, "size"), settings);
  builder.admit(around.border);
  const bool line = around.window.width == 1 || around.window.height == 1;
  const Fold fold{kind, line ? Fold::Order::chained : Fold::Order::separable, around, builder.real()};
  builder.add(std::make_shared<Extreme>(fold), builder.result_type(builder.shape().type));
}

}  // namespace

Descriptor describe_erode() {
  return {{.name = "erode",
           .option = "--erode",
           .summary = "The minimum of each window",
           .argument = window_argument(),
           .options = {border_option(), anchor_option()},
           .checks = {{"5x4", with({{"size", "5x4"}}), rgb_first()}},
           .trials = {{.name = "15",
                       .settings = with({{"size", "15"}}),
                       .layouts = {layout(SampleType::u8, 1)},
                       .rarity = 1}}},
          plan_extreme<Fold::Kind::minimum>,
          check_window};
}

Descriptor describe_dilate() {
  return {{.name = "dilate",
           .option = "--dilate",
           .summary = "The maximum of each window",
           .argument = window_argument(),
           .options = {border_option(), anchor_option()},
           .checks = {{"2x5", with({{"size", "2x5"}}), float_first()}}},
          plan_extreme<Fold::Kind::maximum>,
          check_window};
}

}  // namespace clfilter::detail
