#include "operations/correlate/sum_with_alpha.hpp"

#include "methods/alpha/alpha.hpp"
#include "methods/common/window.hpp"

namespace clfilter::detail {
namespace {

class SumWithAlpha final : public Filter {
 public:
  SumWithAlpha(std::shared_ptr<const Filter> sum, const SumPlan& plan, int channels, const AlphaWork& before,
               const AlphaWork& after)
      : Filter(with_two_more_planes(sum->properties)),
        sum_(std::move(sum)),
        real_(plan.fold.real),
        around_(plan.fold.around),
        anchor_(plan.anchor),
        channels_(channels),
        before_(before),
        after_(after) {}

  Region needs(std::size_t input, const Region& whole, const Region& region,
               std::int64_t iterations) const override {
    return sum_->needs(input, whole, region, iterations);
  }

  void run(const FilterCall& call) const override {
    Lowering& lowering = call.lowering;
    const Plane& in = call.in();
    const bool keeps_type = before_.action == AlphaWork::Action::count_hidden && before_.a == 0;
    const Plane summands = lowering.allocate(keeps_type ? in.shape : with_type(in.shape, real_));
    const Plane sums = lowering.allocate(with_type(call.out.shape, real_));
    emit_alpha(lowering, real_, channels_, before_, in, in, summands);
    sum_->run({lowering,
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
    AlphaWork after = after_;
    const bool is_premultiplied = after.action == AlphaWork::Action::unpremultiply;
    if (is_premultiplied) after.b = is_integer(call.out.shape.type) ? 0.5 : 0x1p-100;
    emit_alpha(lowering, real_, channels_, after, sums,
               is_premultiplied ? sums : part_from(in, anchor_, sums.shape), call.out);
    keep_rim(lowering, real_, around_, in, call.out);
  }

 private:
  static Properties with_two_more_planes(Properties properties) {
    return properties.scratch += 2, properties;
  }

  std::shared_ptr<const Filter> sum_;
  SampleType real_;
  Neighbourhood around_;
  Anchor anchor_;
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
    // With the border's constant as the unit, that constant is its own premultiplied value.
    const double unit = constant > 0x1p-20 && constant < 0x1p20 ? constant : opaque;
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
