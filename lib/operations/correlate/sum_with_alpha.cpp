#include "operations/correlate/sum_with_alpha.hpp"

#include "methods/common/window.hpp"

namespace clfilter::detail {
namespace {

class SumWithAlpha final : public Filter {
 public:
  SumWithAlpha(std::shared_ptr<const Filter> sum, SumPlan plan, int channels, const AlphaWork& before,
               const AlphaWork& after)
      : Filter(with_two_more_planes(sum->properties)),
        sum_(std::move(sum)),
        plan_(std::move(plan)),
        channels_(channels),
        before_(before),
        after_(after) {}

  Region needs(std::size_t input, const Region& whole, const Region& region,
               std::int64_t iterations) const override {
    return sum_->needs(input, whole, region, iterations);
  }

  void run(const FilterCall& call) const override {
    AlphaWork after = after_;
    if (after.action == AlphaWork::Action::unpremultiply)
      after.b = is_integer(call.out.shape.type) ? 0.5 : 0x1p-100;
    const auto emit_sum = [&](const Plane& summands, const Plane& sums) {
      sum_->run({call.lowering,
                 {&summands, 1},
                 sums,
                 call.placement,
                 call.iteration,
                 1,
                 call.uncut,
                 call.measurements,
                 call.state,
                 call.warn,
                 call.note});
    };
    const Ending none{first_sample()};
    const Plane centres = part_from(call.in(), plan_.anchor, call.out.shape);
    if (!is_all_rim(plan_.fold.around, call.in().shape))
      emit_alpha_sum(call.lowering,
                     {plan_.job(call, plan_.fold, none), before_, after, channels_, centres, emit_sum});
    keep_rim(call.lowering, plan_.fold.real, plan_.fold.around, call.in(), call.out);
  }

 private:
  static Properties with_two_more_planes(Properties properties) {
    return properties.scratch += 2, properties;
  }

  std::shared_ptr<const Filter> sum_;
  SumPlan plan_;
  int channels_;
  AlphaWork before_, after_;
};

}  // namespace

std::shared_ptr<const Filter> make_sum_with_alpha(SumPlan plan, Alpha alpha, int channels, double opaque,
                                                  const MakeSum& make_sum) {
  using enum AlphaWork::Action;
  const double offset = std::exchange(plan.fold.offset, 0);
  Border& border = plan.fold.around.border;
  const double constant = border.value();
  if (alpha == Alpha::premultiply) {
    const double unit = premultiplying_unit(constant, opaque);
    return std::make_shared<SumWithAlpha>(make_sum(plan), plan, channels, AlphaWork{premultiply, unit},
                                          AlphaWork{unpremultiply, unit, 0, offset});
  }
  // A hidden pixel counts as the centre. So the alpha channel sums the weights of the hidden pixels, to which
  // the border must add nothing: the colours are counted from its constant, and it becomes 0.
  const double shift = std::isfinite(constant) ? constant : 0;
  const double sum_of_shift = shift != 0 ? fold_of_flat_image(plan.fold, shift) : 0;
  if (shift != 0) border = Border::zero;
  return std::make_shared<SumWithAlpha>(make_sum(plan), plan, channels, AlphaWork{count_hidden, shift},
                                        AlphaWork{add_centre, shift, offset + sum_of_shift});
}

}  // namespace clfilter::detail
