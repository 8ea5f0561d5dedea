// A weighted sum with what goes around it: alpha, the rim under `keep`, and steps that share a launch.

#include "operations/correlate/sum_filter.hpp"

#include <clfilter/error.hpp>

#include "operations/common/one_line.hpp"
#include "operations/correlate/alpha.hpp"
#include "operations/correlate/fused_steps.hpp"
#include "operations/correlate/missing_sum.hpp"
#include "operations/correlate/weighted_sum.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

class WeightedSum final : public Filter {
 public:
  WeightedSum(const char* name, SumPlan plan, Formulas ending = {})
      : Filter(plan.properties(name, (plan.alpha == Alpha::premultiply ? 2 : 0) + (ending.empty() ? 0 : 1))),
        plan_(std::move(plan)),
        ending_(std::move(ending)) {}

  std::shared_ptr<const Filter> followed_by(const Formulas& more) const override {
    const Border::Mode border = plan_.fold.around.border.mode();
    if (!more.empty() && (!plan_.fold.takes_formulas() || plan_.fft || border == Border::keep))
      return nullptr;
    if (plan_.alpha != Alpha::separate || ending_.size() + more.size() > most_formulas ||
        (border == Border::valid && std::ranges::any_of(more, &Formula::reads_second)))
      return nullptr;
    return std::make_shared<WeightedSum>(properties.name, plan_, concatenated(ending_, more));
  }

  Region needs(std::size_t input, const Region& whole, const Region& region,
               std::int64_t iterations) const override {
    return Filter::needs(input, whole, plan_.widened(region), iterations);
  }

  int iterations_at_once(Session& session, const Plane& in) const override {
    return plan_.alpha == Alpha::separate ? fusable_steps(session, plan_.fold, in) : 1;
  }

  void run(const FilterCall& call) const override {
    Session& session = call.session;
    if (call.iterations > 1)
      return run_fused_steps(session, plan_.fold, call.iterations, call.in(), call.out);
    if (plan_.alpha == Alpha::premultiply) {
      run_premultiplied(call);
    } else if (!is_all_rim(plan_.fold.around, call.in().shape)) {
      plan_.sum(call, plan_.fold, chain_for(call, ending_), call.in(), call.out);
    }
    if (plan_.alpha == Alpha::keep)
      run_alpha(session, {AlphaWork::Action::copy_alpha, plan_.fold.real},
                part_from(call.in(), plan_.anchor, call.out.shape), call.out);
    keep_rim(session, plan_.fold.real, plan_.fold.around, call.in(), call.out);
  }

 private:
  void run_premultiplied(const FilterCall& call) const {
    Session& session = call.session;
    const Plane& in = call.in();
    const Plane& out = call.out;
    // With the border's constant as the unit, that constant is its own premultiplied value.
    const double constant = plan_.fold.around.border.value();
    const double unit = constant > 0x1p-20 && constant < 0x1p20 ? constant : plan_.opaque;
    const Plane weighted = session.allocate(with_type(in.shape, plan_.fold.real));
    const Plane summed = session.allocate(with_type(out.shape, plan_.fold.real));
    Fold without_offset = plan_.fold;
    without_offset.offset = 0;
    run_alpha(session, {AlphaWork::Action::premultiply, plan_.fold.real, unit}, in, weighted);
    plan_.sum(call, without_offset, {}, weighted, summed);
    run_alpha(session, {AlphaWork::Action::unpremultiply, plan_.fold.real, unit, plan_.fold.offset}, summed,
              out);
  }

  SumPlan plan_;
  Formulas ending_;
};

bool has_negative(const Kernel& kernel) {
  return kernel.scale() > 0 ? Weights::of(kernel).has_negative : Weights::of(kernel).has_positive;
}

Alpha alpha_for(const Kernel& kernel, Alpha wanted, bool has_missing) {
  if (has_missing && wanted == Alpha::premultiply)
    throw InvalidArgument(Message("colour with missing samples cannot be weighted by alpha; use ")
                          << Mention{"alpha", "keep"});
  if (wanted != Alpha::automatic) return wanted;
  // Weights that were printed to a few decimals sum to 1 only roughly.
  return !has_missing && !has_negative(kernel) && std::abs(kernel.sum() - 1) <= 0.01 ? Alpha::premultiply
                                                                                     : Alpha::keep;
}

MissingInSum missing_in_sum(GraphBuilder& builder, const Kernel& kernel, const SumOptions& options) {
  const bool rescales = (!Weights::of(kernel).has_negative || !has_negative(kernel)) && kernel.sum() != 0;
  MissingInSum missing{rescales, builder.missing->fill, rescales && kernel.sum() < 0};
  // Nobody expects a derivative to fill gaps. But a measured blur often has a few negative weights.
  const bool is_derivative = std::abs(Weights::of(kernel).sum) <= 1e-3 * Weights::of(kernel).magnitude;
  if (missing.fills && !rescales && !is_derivative)
    builder.warn(Message("weights of both signs widen any gaps, in spite of ")
                 << Mention{"fill"} << "; set the negative ones to 0");
  const Border::Mode border = options.border.mode();
  // Where the sum is the first to see the input, it can find the missing samples itself.
  const bool reads_input = missing.rescales && options.ends_step && options.steps == 1 &&
                           border != Border::zero && border != Border::keep && !builder.shape().alpha &&
                           builder.take_back_marking();
  if (reads_input) missing.marker = marker_in(builder.shape().type, builder.missing->value);
  return missing;
}

}  // namespace

void plan_sum(GraphBuilder& builder, const Kernel& kernel, const SumOptions& options) {
  auto [name, border, alpha, method, steps, ends_step] = options;
  builder.require_room_for(kernel.size());
  if (steps == 0) return;
  builder.admit(border);
  builder.note_weight_sum(kernel.sum());
  const Shape in = builder.shape();
  const SampleType out = ends_step ? builder.result_type(builder.real()) : builder.real();
  const bool has_missing = builder.missing && !is_integer(in.type);
  alpha = in.alpha ? alpha_for(kernel, alpha, has_missing) : Alpha::separate;
  const bool bytes_to_bytes =
      in.type == SampleType::u8 && out == SampleType::u8 && steps == 1 && alpha != Alpha::premultiply;
  const std::optional<Kernel> on_line =
      weights_for_line(kernel, border, in, {is_integer(in.type) && steps == 1, has_missing});
  const Kernel& weights = on_line ? *on_line : kernel;
  SumPlan plan{plan_weighted_sum(weights, border, builder.real(), {in.type, bytes_to_bytes, steps > 1}),
               std::nullopt,
               {},
               alpha,
               weights.anchor(),
               full_scale(builder.pipeline_input().type)};

  plan.fold.has_fixed_zeros = !ends_step;
  if (!on_line) choose_method(plan, method, weights, in, out);
  const std::shared_ptr<const Filter> filter =
      has_missing ? make_missing_sum(name, plan, missing_in_sum(builder, kernel, options))
                  : std::make_shared<WeightedSum>(name, std::move(plan));
  builder.add(on_line ? along_line(filter, in) : filter, out, steps);
}

}  // namespace clfilter::detail
