// A weighted sum of an image in which samples may be missing.

#include "operations/correlate/missing_sum.hpp"

#include "methods/common/window.hpp"

namespace clfilter::detail {
namespace {

class MissingSum final : public Filter {
 public:
  MissingSum(const char* name, const SumPlan& plan, const MissingInSum& missing, Expression ending)
      : Filter(plan.properties(name, missing.rescales ? 4 : 1)),
        plan_(plan),
        missing_(missing),
        ending_(std::move(ending)),
        without_offset_(plan.fold) {
    without_offset_.offset = 0;
    if (missing.negates) without_offset_.scale *= -1;
    if (missing.rescales) whole_ = fold_of_flat_image(without_offset_, 1);
  }

  Region needs(std::size_t input, const Region& whole, const Region& region,
               std::int64_t iterations) const override {
    return Filter::needs(input, whole, plan_.widened(region), iterations);
  }

  std::shared_ptr<const Filter> followed_by(const Expression& more) const override {
    // The place of the second image is taken by the input.
    const Expression joined = more.after(ending_);
    if (plan_.fold.around.border.mode() == Border::keep || !joined.is_short() || more.reads(1))
      return nullptr;
    return std::make_shared<MissingSum>(properties.name, plan_, missing_, joined);
  }

  void run(const FilterCall& call) const override {
    const Ending ending{ending_, part_from(call.in(), plan_.anchor, call.out.shape)};
    const SumJob job = plan_.job(call, without_offset_, ending);
    if (missing_.rescales) {
      emit_present_sum(call.lowering, {job, plan_.anchor, missing_.marker, whole_, missing_.fills});
    } else {
      emit_sum(call.lowering, job);
    }
    keep_rim(call.lowering, plan_.fold.real, plan_.fold.around, call.in(), call.out);
  }

 private:
  SumPlan plan_;
  MissingInSum missing_;
  Expression ending_;  ///< Its second image is the input.
  Fold without_offset_;
  double whole_ = 0;
};

}  // namespace

std::shared_ptr<const Filter> make_missing_sum(const char* name, const SumPlan& plan,
                                               const MissingInSum& missing) {
  Expression ending = first_sample();
  if (plan.fold.offset != 0 || missing.negates)
    ending = multiply_add(ending, missing.negates ? -1 : 1, plan.fold.offset);
  const Expression centre = second_sample();
  if (!missing.fills)
    ending = choose(either(is_nan(centre), is_equal(centre, missing.marker)), not_a_number(), ending);
  return std::make_shared<MissingSum>(name, plan, missing, ending);
}

}  // namespace clfilter::detail
