// Erode and dilate: the extreme of each row of the window, then the extreme of those.

#include "operations/fold.hpp"
#include "operations/steps.hpp"

namespace clfilter::detail {
namespace {

class ExtremePass final : public Pass {
 public:
  explicit ExtremePass(const Fold& fold)
      : Pass({.name = fold.kind == Fold::Kind::minimum ? "erode" : "dilate",
              .reach = fold.footprint.reach(),
              .scratch = fold.always_split() ? 1U : 0U}),
        fold_(fold) {}

  void run(Session& session, const Plane& in, const Plane& out, const Placement&) override {
    run_fold(session, fold_, in, out);
    keep_rim(session, fold_.real, fold_.footprint, in, out);
  }

 private:
  Fold fold_;
};

class ExtremeStep final : public Step {
 public:
  ExtremeStep(Fold::Kind kind, Window window, const RankOptions& options)
      : kind_(kind), footprint_(Footprint::of(window, options.anchor, options.border)) {}

  void plan(Plan& plan, std::optional<SampleType> out) const override {
    plan.admit(footprint_.border);
    const bool line = footprint_.window.width == 1 || footprint_.window.height == 1;
    const Fold fold{kind_, line ? Fold::Order::chained : Fold::Order::separable, footprint_, plan.real};
    plan.add(std::make_shared<ExtremePass>(fold), out.value_or(plan.shape.type));
  }

 private:
  Fold::Kind kind_;
  Footprint footprint_;
};

}  // namespace

SharedStep make_erode(Window window, const RankOptions& options) {
  return std::make_shared<ExtremeStep>(Fold::Kind::minimum, window, options);
}

SharedStep make_dilate(Window window, const RankOptions& options) {
  return std::make_shared<ExtremeStep>(Fold::Kind::maximum, window, options);
}

}  // namespace clfilter::detail
