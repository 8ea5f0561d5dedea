// A weighted sum with what goes around it: alpha, the rim under `keep`, and steps that share a launch.

#include "operations/correlate/sum_filter.hpp"

#include "operations/correlate/alpha.hpp"
#include "operations/correlate/fused_steps.hpp"
#include "operations/correlate/weighted_sum.hpp"
#include "operations/fft/fft.hpp"
#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

/// From this many weights that are not 0 on, an FFT is faster than the direct sum on CPUs and GPUs alike.
constexpr std::size_t fewest_taps_for_fft = 600;

/// What the plan has decided about a sum.
struct SumPlan {
  Fold fold;
  std::optional<FftTiling> fft;  ///< If that is its method.
  Message when_slow;             ///< The warning for a direct run that takes long, if there is one.
  Alpha alpha;
  Anchor anchor;  ///< The kernel's, which the fold does not keep under `valid`.
  double opaque;  ///< The input's full alpha.
};

class WeightedSum final : public Filter {
 public:
  WeightedSum(const char* name, SumPlan plan)
      : Filter({.name = name,
                .halo = plan.fold.around.halo(),
                .scratch = (plan.alpha == Alpha::premultiply ? 2U : 0U) +
                           (plan.fold.always_split() || plan.fft ? 1U : 0U) +
                           (plan.fold.splits_along_z() ? 1U : 0U),
                .likes_scratch = plan.fold.is_best_split(),
                .fixed_bytes = plan.fft ? plan.fft->device_bytes(plan.fold.real)
                                        : plan.fold.weights.size() * size_of(plan.fold.real),
                .is_anchored = plan.fft.has_value()}),
        plan_(std::move(plan)) {}

  Region needs(std::size_t input, const Region& whole, const Region& region,
               std::int64_t iterations) const override {
    return Filter::needs(input, whole, plan_.fft ? plan_.fft->whole_blocks(region) : region, iterations);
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
    } else {
      sum(call, plan_.fold, call.in(), call.out);
    }
    if (plan_.alpha == Alpha::keep) {
      const Anchor corner = plan_.fold.around.border.mode() == Border::valid ? plan_.anchor : Anchor{};
      const Rect under{static_cast<std::size_t>(corner.x),
                       static_cast<std::size_t>(corner.y),
                       call.out.shape.width,
                       call.out.shape.height,
                       static_cast<std::size_t>(corner.z.value_or(0)),
                       call.out.shape.depth};
      run_alpha(session, {AlphaWork::Action::copy_alpha, plan_.fold.real}, call.in().crop(under), call.out);
    }
    keep_rim(session, plan_.fold.real, plan_.fold.around, call.in(), call.out);
  }

 private:
  void sum(const FilterCall& call, const Fold& fold, const Plane& in, const Plane& out) const {
    if (plan_.fft) return run_fft(call.session, {fold, *plan_.fft, call.placement}, in, out);
    constexpr double slow_launches = 20;
    const double work = static_cast<double>(call.placement.whole_pixels) * out.shape.channels * fold.taps();
    if (plan_.when_slow != Message() && call.warn && work > slow_launches * call.session.traits().launch_work)
      call.warn(plan_.when_slow);
    run_fold(call.session, fold, in, out);
  }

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
    sum(call, without_offset, weighted, summed);
    run_alpha(session, {AlphaWork::Action::unpremultiply, plan_.fold.real, unit, plan_.fold.offset}, summed,
              out);
  }

  SumPlan plan_;
};

Alpha automatic_alpha(const Kernel& kernel) {
  const Weights& weights = Weights::of(kernel);
  const bool has_negative = kernel.scale() > 0 ? weights.has_negative : weights.has_positive;
  // Weights that were printed to a few decimals sum to 1 only roughly.
  return !has_negative && std::abs(kernel.sum() - 1) <= 0.01 ? Alpha::premultiply : Alpha::keep;
}

/// Whether the noise of an FFT disappears when the result is rounded.
bool hides_fft_noise(const Kernel& kernel, const Fold& fold, SampleType in, SampleType out) {
  const double largest_sum = std::max(full_scale(in), std::abs(fold.around.border.value())) *
                             Weights::of(kernel).magnitude * std::abs(kernel.scale());
  return is_integer(in) && is_integer(out) &&
         largest_sum <= (fold.real == SampleType::f64 ? 0x1p40
                         : size_of(out) == 1          ? 0x1p14
                                                      : 0x1p18);
}

/// Fills in `fft`, or else `when_slow`.
void choose_method(SumPlan& plan, SumMethod method, const Kernel& kernel, const Shape& in, SampleType out) {
  const Fold& fold = plan.fold;
  const std::size_t taps = Weights::of(kernel).nonzero;
  // Rows, columns and their products are summed faster, and more exactly, without an FFT.
  const bool is_dense = fold.order != Fold::Order::separable && fold.side() < fold.around.area() && taps > 0;
  if (method == SumMethod::direct || !is_dense ||
      (method == SumMethod::automatic && taps < fewest_taps_for_fft))
    return;

  const bool hides_noise = hides_fft_noise(kernel, fold, in.type, out);
  const std::string slow = cat("summing ", size_as_text(kernel.size()), " weights directly is slow");
  // Dividing by a small alpha magnifies the noise, unless the smallest alpha is that of bytes.
  if (plan.alpha == Alpha::premultiply && !(hides_noise && out == SampleType::u8)) {
    plan.when_slow =
        Message(cat(slow, ", but an FFT would spoil the colour of faint pixels; it can be used with "))
        << Mention{"alpha", "separate"};
  } else if (method == SumMethod::fft || hides_noise) {
    plan.fft.emplace(fold, in);
  } else if (taps >= 4 * fewest_taps_for_fft) {
    plan.when_slow =
        Message(cat(slow, "; "))
        << Mention{"method", "fft"}
        << " is many times faster, but its rounding errors follow the largest values far around a pixel";
  }
}

}  // namespace

void plan_sum(GraphBuilder& builder, const Kernel& kernel, const SumOptions& options) {
  auto [name, border, alpha, method, steps] = options;
  builder.require_room_for(kernel.size());
  if (steps == 0) return;
  builder.admit(border);
  builder.note_weight_sum(kernel.sum());
  const Shape in = builder.shape();
  const SampleType out = builder.result_type(builder.real());
  if (!in.alpha) alpha = Alpha::separate;
  if (alpha == Alpha::automatic) alpha = automatic_alpha(kernel);
  const bool bytes_to_bytes =
      in.type == SampleType::u8 && out == SampleType::u8 && steps == 1 && alpha != Alpha::premultiply;
  SumPlan plan{plan_weighted_sum(kernel, border, builder.real(), {in.type, bytes_to_bytes, steps > 1}),
               std::nullopt,
               {},
               alpha,
               kernel.anchor(),
               full_scale(builder.pipeline_input().type)};

  choose_method(plan, method, kernel, in, out);
  builder.add(std::make_shared<WeightedSum>(name, std::move(plan)), out, steps);
}

}  // namespace clfilter::detail
