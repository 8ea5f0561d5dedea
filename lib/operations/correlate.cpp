// Weighted sums, applied once or, as a stencil, many times.

#include <clfilter/error.hpp>

#include <algorithm>

#include "operations/alpha.hpp"
#include "operations/fused_steps.hpp"
#include "operations/steps.hpp"
#include "operations/weighted_sum.hpp"

namespace clfilter::detail {
namespace {

class SumPass final : public Pass {
 public:
  SumPass(const char* name, Fold fold, Alpha alpha, Anchor anchor, double opaque)
      : Pass({.name = name,
              .reach = fold.footprint.reach(),
              .scratch = (alpha == Alpha::premultiply ? 2U : 0U) + (fold.always_split() ? 1U : 0U),
              .fixed_bytes = fold.weights.size() * size_of(fold.real)}),
        fold_(std::move(fold)),
        alpha_(alpha),
        anchor_(anchor),
        opaque_(opaque) {}

  int rounds_at_once(Session& session, const Plane& in) override {
    return alpha_ == Alpha::separate ? fusable_steps(session, fold_, in) : 1;
  }

  void run(Session& session, const Plane& in, const Plane& out, const Placement& at) override {
    if (at.rounds > 1) return run_fused_steps(session, fold_, at.rounds, in, out);
    if (alpha_ == Alpha::premultiply) {
      run_premultiplied(session, in, out);
    } else {
      run_fold(session, fold_, in, out);
    }
    if (alpha_ == Alpha::keep) {
      const Anchor corner = fold_.footprint.border.mode() == Border::valid ? anchor_ : Anchor{};
      const Rect under{static_cast<std::size_t>(corner.x), static_cast<std::size_t>(corner.y),
                       out.shape.width, out.shape.height};
      run_alpha(session, {AlphaWork::Action::copy_alpha, fold_.real}, in.crop(under), out);
    }
    keep_rim(session, fold_.real, fold_.footprint, in, out);
  }

 private:
  void run_premultiplied(Session& session, const Plane& in, const Plane& out) const {
    // With the border's constant as the unit, that constant is its own premultiplied value.
    const double constant = fold_.footprint.border.value();
    const double unit = constant > 0x1p-20 && constant < 0x1p20 ? constant : opaque_;
    const Plane weighted = session.allocate(with_type(in.shape, fold_.real));
    const Plane summed = session.allocate(with_type(out.shape, fold_.real));
    Fold without_offset = fold_;
    without_offset.offset = 0;
    run_alpha(session, {AlphaWork::Action::premultiply, fold_.real, unit}, in, weighted);
    run_fold(session, without_offset, weighted, summed);
    run_alpha(session, {AlphaWork::Action::unpremultiply, fold_.real, unit, fold_.offset}, summed, out);
  }

  Fold fold_;
  Alpha alpha_;
  Anchor anchor_;
  double opaque_;
};

class SumStep final : public Step {
 public:
  SumStep(const char* name, Kernel kernel, const Border& border, Alpha alpha, std::int64_t steps)
      : name_(name), kernel_(std::move(kernel)), border_(border), alpha_(alpha), steps_(steps) {
    if (steps < 0) throw InvalidArgument(cat("a stencil takes 0 or more steps, not ", steps));
  }

  void plan(Plan& plan, std::optional<SampleType> wanted) const override {
    if (steps_ == 0) return;
    plan.admit(border_);
    const SampleType out = wanted.value_or(plan.real);
    const Alpha alpha = plan.shape.alpha ? alpha_mode() : Alpha::separate;
    const bool bytes_to_bytes = plan.shape.type == SampleType::u8 && out == SampleType::u8 && steps_ == 1 &&
                                alpha != Alpha::premultiply;
    Fold fold = plan_weighted_sum(kernel_, border_, plan.real, {plan.shape.type, bytes_to_bytes});
    fold.repeated = steps_ > 1;
    plan.add(std::make_shared<SumPass>(name_, std::move(fold), alpha, kernel_.anchor(),
                                       full_scale(plan.input.type)),
             out, steps_);
  }

  std::optional<double> weight_sum() const override { return kernel_.sum(); }

 private:
  Alpha alpha_mode() const {
    if (alpha_ != Alpha::automatic) return alpha_;
    const auto negative = [&](double weight) { return weight * kernel_.scale() < 0; };
    // Weights that were printed to a few decimals sum to 1 only roughly.
    const bool averages =
        std::ranges::none_of(kernel_.weights(), negative) && std::abs(kernel_.sum() - 1) <= 0.01;
    return averages ? Alpha::premultiply : Alpha::keep;
  }

  const char* name_;
  Kernel kernel_;
  Border border_;
  Alpha alpha_;
  std::int64_t steps_;
};

Kernel adjusted(Kernel kernel, const std::optional<Anchor>& anchor, bool normalize) {
  if (anchor) kernel = kernel.with_anchor(*anchor);
  return normalize ? kernel.normalized() : kernel;
}

}  // namespace

SharedStep make_correlate(const Kernel& kernel, const CorrelateOptions& options) {
  require_finite(options.scale, "the scale");
  Kernel used = adjusted(kernel, options.anchor, options.normalize);
  if (options.flip) used = used.flipped();
  used = used.with_scale(used.scale() * options.scale)
             .with_offset(used.offset() * options.scale + options.offset);
  return std::make_shared<SumStep>(options.flip ? "convolve" : "correlate", std::move(used), options.border,
                                   options.alpha, 1);
}

SharedStep make_stencil(const Kernel& kernel, const StencilOptions& options) {
  return std::make_shared<SumStep>("stencil", adjusted(kernel, options.anchor, options.normalize),
                                   options.border, Alpha::automatic, options.steps);
}

}  // namespace clfilter::detail
