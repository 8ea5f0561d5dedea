#include "operations/correlate/sum_plan.hpp"

#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

/// From here on an FFT is many times faster on every device.
constexpr std::size_t fewest_taps_for_warning = 2400;

/// Whether the noise of an FFT disappears when the result is rounded.
bool hides_fft_noise(const Kernel& kernel, const Fold& fold, SampleType in, SampleType out) {
  const double largest_sum = std::max(full_scale(in), std::abs(fold.around.border.value())) *
                             Weights::of(kernel).magnitude * std::abs(kernel.scale());
  return is_integer(in) && is_integer(out) &&
         largest_sum <= (fold.real == SampleType::f64 ? 0x1p40
                         : size_of(out) == 1          ? 0x1p14
                                                      : 0x1p18);
}

}  // namespace

Filter::Properties SumPlan::properties(const char* name, std::size_t scratch) const {
  return {.name = name,
          .halo = fold.around.halo(anchor),
          .scratch = scratch + (fold.always_split() || fft ? 1U : 0U) + (fold.splits_along_z() ? 1U : 0U),
          .may_use_spare_plane = fold.is_best_split(),
          .fixed_bytes = (fft ? fft->device_bytes(fold.real) : 0) + fold.weights.size() * size_of(fold.real),
          .is_anchored = fft.has_value()};
}

SumJob SumPlan::job(const FilterCall& call, const Fold& variant, const Ending& ending) const {
  constexpr double slow_launches = 20;
  const double work =
      static_cast<double>(call.placement.whole_pixels) * call.out.shape.channels * fold.taps();
  if (when_slow != Message() && call.warn && work > slow_launches * call.lowering.traits().launch_work)
    call.warn(when_slow);
  return {variant,
          call.in(),
          call.out,
          ending.expression.is_identity() ? nullptr : &ending,
          fft ? &*fft : nullptr,
          &call.placement};
}

void choose_method(SumPlan& plan, SumMethod method, const Kernel& kernel, const Shape& in, SampleType out,
                   bool is_premultiplied) {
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
  if (is_premultiplied && !(hides_noise && out == SampleType::u8)) {
    plan.when_slow =
        Message(cat(slow, ", but an FFT would spoil the colour of faint pixels; it can be used with "))
        << Mention{"alpha", "separate"};
  } else if (method == SumMethod::fft || hides_noise) {
    plan.fft.emplace(fold, in);
  } else if (taps >= fewest_taps_for_warning) {
    plan.when_slow =
        Message(cat(slow, "; "))
        << Mention{"method", "fft"}
        << " is many times faster, but its rounding errors follow the largest values far around a pixel";
  }
}

}  // namespace clfilter::detail
