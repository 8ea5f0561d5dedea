// A weighted sum with what goes around it: alpha, the rim under `keep`, and steps that share a launch.

#include "operations/correlate/sum_filter.hpp"

#include "operations/correlate/alpha.hpp"
#include "operations/correlate/fused_steps.hpp"
#include "operations/correlate/weighted_sum.hpp"
#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

class WeightedSum final : public Filter {
 public:
  /// `anchor` is the kernel's, which the fold does not keep under `valid`. `opaque` is the input's full
  /// alpha.
  WeightedSum(const char* name, Fold fold, Alpha alpha, Anchor anchor, double opaque)
      : Filter({.name = name,
                .halo = fold.around.halo(),
                .scratch = (alpha == Alpha::premultiply ? 2U : 0U) + (fold.always_split() ? 1U : 0U),
                .fixed_bytes = fold.weights.size() * size_of(fold.real)}),
        fold_(std::move(fold)),
        alpha_(alpha),
        anchor_(anchor),
        opaque_(opaque) {}

  int iterations_at_once(Session& session, const Plane& in) const override {
    return alpha_ == Alpha::separate ? fusable_steps(session, fold_, in) : 1;
  }

  void run(const FilterCall& call) const override {
    Session& session = call.session;
    if (call.iterations > 1) return run_fused_steps(session, fold_, call.iterations, call.in(), call.out);
    if (alpha_ == Alpha::premultiply) {
      run_premultiplied(session, call.in(), call.out);
    } else {
      run_fold(session, fold_, call.in(), call.out);
    }
    if (alpha_ == Alpha::keep) {
      const Anchor corner = fold_.around.border.mode() == Border::valid ? anchor_ : Anchor{};
      const Rect under{static_cast<std::size_t>(corner.x), static_cast<std::size_t>(corner.y),
                       call.out.shape.width, call.out.shape.height};
      run_alpha(session, {AlphaWork::Action::copy_alpha, fold_.real}, call.in().crop(under), call.out);
    }
    keep_rim(session, fold_.real, fold_.around, call.in(), call.out);
  }

 private:
  void run_premultiplied(Session& session, const Plane& in, const Plane& out) const {
    // With the border's constant as the unit, that constant is its own premultiplied value.
    const double constant = fold_.around.border.value();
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

Alpha automatic_alpha(const Kernel& kernel) {
  const Weights& weights = Weights::of(kernel);
  const bool has_negative = kernel.scale() > 0 ? weights.has_negative : weights.has_positive;
  // Weights that were printed to a few decimals sum to 1 only roughly.
  return !has_negative && std::abs(kernel.sum() - 1) <= 0.01 ? Alpha::premultiply : Alpha::keep;
}

}  // namespace

void plan_sum(GraphBuilder& builder, const char* name, const Kernel& kernel, const Border& border,
              Alpha alpha, std::int64_t steps) {
  if (steps == 0) return;
  builder.admit(border);
  builder.note_weight_sum(kernel.sum());
  const Shape in = builder.shape();
  const SampleType out = builder.result_type(builder.real());
  if (!in.alpha) alpha = Alpha::separate;
  if (alpha == Alpha::automatic) alpha = automatic_alpha(kernel);
  const bool bytes_to_bytes =
      in.type == SampleType::u8 && out == SampleType::u8 && steps == 1 && alpha != Alpha::premultiply;
  Fold fold = plan_weighted_sum(kernel, border, builder.real(), {in.type, bytes_to_bytes});
  fold.repeated = steps > 1;
  const double opaque = full_scale(builder.pipeline_input().type);
  builder.add(std::make_shared<WeightedSum>(name, std::move(fold), alpha, kernel.anchor(), opaque), out,
              steps);
}

}  // namespace clfilter::detail
