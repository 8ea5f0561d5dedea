// A weighted sum with what goes around it: the choices for alpha and missing samples, the rim under `keep`,
// and steps that share a launch.

#include "operations/correlate/sum_filter.hpp"

#include <clfilter/error.hpp>

#include "methods/common/window.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/one_line.hpp"
#include "operations/correlate/missing_sum.hpp"
#include "operations/correlate/sum_with_alpha.hpp"
#include "operations/correlate/weighted_sum.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

class WeightedSum final : public Filter {
 public:
  WeightedSum(const char* name, SumPlan plan, Expression ending = first_sample())
      : Filter(plan.properties(name, ending.is_identity() ? 0 : 1)),
        plan_(std::move(plan)),
        ending_(std::move(ending)) {}

  std::shared_ptr<const Filter> followed_by(const Expression& more) const override {
    const Border::Mode border = plan_.fold.around.border.mode();
    if (!more.is_identity() && (!plan_.fold.takes_ending() || plan_.fft || border == Border::keep))
      return nullptr;
    const Expression joined = more.after(ending_);
    if (!joined.is_short() || (border == Border::valid && more.reads(1))) return nullptr;
    return std::make_shared<WeightedSum>(properties.name, plan_, joined);
  }

  Region needs(std::size_t input, const Region& whole, const Region& region,
               std::int64_t iterations) const override {
    return Filter::needs(input, whole, plan_.widened(region), iterations);
  }

  int iterations_at_once(const Target& target, const Plane& in) const override {
    return plan_.fft ? 1 : steps_at_once(target, plan_.fold, in);
  }

  void run(const FilterCall& call) const override {
    const Fold& fold = plan_.fold;
    const Ending ending{ending_, call.inputs.size() > 1 ? std::optional(call.inputs[1]) : std::nullopt};
    const SumJob job = plan_.job(call, fold, ending);
    if (call.iterations > 1) return emit_steps(call.lowering, {job, call.iterations});
    if (!is_all_rim(fold.around, call.in().shape))
      fold.repeated ? emit_steps(call.lowering, {job, 1}) : emit_sum(call.lowering, job);
    keep_rim(call.lowering, fold.real, fold.around, call.in(), call.out);
  }

 private:
  SumPlan plan_;
  Expression ending_;
};

bool has_negative(const Kernel& kernel) {
  return kernel.scale() > 0 ? Weights::of(kernel).has_negative : Weights::of(kernel).has_positive;
}

Alpha alpha_for(const Kernel& kernel, Alpha wanted, bool has_missing) {
  if (has_missing && wanted == Alpha::premultiply)
    throw InvalidArgument(Message("colour with missing samples cannot be weighted by alpha; use ")
                          << Mention{"alpha", "keep"});
  if (wanted != Alpha::automatic) return wanted;
  return !has_missing && !has_negative(kernel) && sums_to_one(kernel.sum()) ? Alpha::premultiply
                                                                            : Alpha::keep;
}

/// Whether the weights can be rescaled over some of a window's pixels.
bool has_one_sign(const Kernel& kernel) {
  return (!Weights::of(kernel).has_negative || !has_negative(kernel)) && kernel.sum() != 0;
}

MissingInSum missing_in_sum(GraphBuilder& builder, const Kernel& kernel, const SumOptions& options) {
  const bool rescales = has_one_sign(kernel);
  MissingInSum missing{rescales, builder.fills_missing(), rescales && kernel.sum() < 0};
  // Nobody expects a derivative to fill gaps. But a measured blur often has a few negative weights.
  const bool is_derivative = std::abs(Weights::of(kernel).sum) <= 1e-3 * Weights::of(kernel).magnitude;
  if (missing.fills && !rescales && !is_derivative)
    builder.warn(Message("weights of both signs widen any gaps, in spite of ")
                 << Mention{"fill"} << "; set the negative ones to 0");
  const Border::Mode border = options.border.mode();
  // Where the sum is the first to see the input, it can find the missing samples itself.
  const bool reads_input = missing.rescales && options.ends_step && options.steps == 1 &&
                           border != Border::zero && border != Border::keep && border != Border::ignore &&
                           !builder.shape().alpha && builder.take_back_marking();
  if (reads_input) missing.marker = marker_in(builder.shape().type, builder.missing->value);
  return missing;
}

/// `options.alpha` is not `automatic`.
void add_sum_filter(GraphBuilder& builder, const Kernel& kernel, const SumOptions& options, SampleType out) {
  const Border border = builder.admit(options.border);
  const Shape in = builder.shape();
  const std::int64_t steps = options.steps;
  const bool has_missing =
      (builder.missing && !is_integer(in.type)) || options.border.mode() == Border::ignore;
  const bool is_premultiplied = options.alpha == Alpha::premultiply;
  const bool bytes_to_bytes =
      in.type == SampleType::u8 && out == SampleType::u8 && steps == 1 && !is_premultiplied;
  const std::optional<Kernel> on_line =
      weights_for_line(kernel, border, in, {is_integer(in.type) && steps == 1, has_missing});
  const Kernel& weights = on_line ? *on_line : kernel;
  SumPlan plan{plan_weighted_sum(weights, border, builder.real(), {in.type, bytes_to_bytes, steps > 1}),
               std::nullopt,
               {},
               weights.anchor()};
  plan.fold.has_fixed_zeros = !options.ends_step;
  if (!on_line) choose_method(plan, options.method, weights, in, out, is_premultiplied);

  const auto make_sum = [&](SumPlan plain) -> std::shared_ptr<const Filter> {
    if (has_missing) return make_missing_sum(options.name, plain, missing_in_sum(builder, kernel, options));
    return std::make_shared<WeightedSum>(options.name, std::move(plain));
  };
  const std::shared_ptr<const Filter> filter =
      options.alpha == Alpha::separate
          ? make_sum(std::move(plan))
          : make_sum_with_alpha(std::move(plan), options.alpha, in.channels,
                                full_scale(builder.pipeline_input().type), make_sum);
  builder.add(on_line ? along_line(filter, in) : filter, out, steps);
  if (options.alpha == Alpha::separate)
    builder.set_gradient_rule(
        rule_for_sum(kernel, border, options.method, has_missing && has_one_sign(kernel)));
}

}  // namespace

void plan_sum(GraphBuilder& builder, const Kernel& kernel, SumOptions options) {
  builder.require_room_for(kernel.size());
  const bool ignores = options.border.mode() == Border::ignore;
  if (ignores && !has_one_sign(kernel))
    throw InvalidArgument(
        Message("weights of both signs need their whole window, and cannot ignore a part of it; use ")
        << Mention{"border", "clamp"});
  if (options.steps == 0) return;
  if (builder.wants_gradient() && options.steps > 1) {
    builder.require_few_rounds(options.steps);
    const std::int64_t steps = std::exchange(options.steps, 1);
    builder.add_early([&] {
      for (std::int64_t step = 1; step < steps; ++step) plan_sum(builder, kernel, options);
    });
  }
  // An offset makes up for a negative sum, as in an inversion.
  if (options.may_clip && (kernel.sum() > 0 || kernel.offset() == 0)) builder.note_weight_sum(kernel.sum());
  const SampleType out = options.ends_step ? builder.result_type(builder.real()) : builder.real();
  const bool has_missing = builder.may_have_missing();
  options.alpha = builder.shape().alpha ? alpha_for(kernel, options.alpha, has_missing) : Alpha::separate;
  if (options.alpha != Alpha::keep || !(has_missing || ignores) || !has_one_sign(kernel))
    return add_sum_filter(builder, kernel, options, out);

  // The weights are rescaled over the samples that are there, and hidden pixels are not.
  const ImageNumber before = builder.current();
  hide_colours(builder, NAN);
  options.alpha = Alpha::separate;
  add_sum_filter(builder, kernel, options, builder.real());
  restore_hidden(builder, before, moved_by_steps(kernel.anchor(), options.steps), out);
}

}  // namespace clfilter::detail
