// A weighted sum of an image in which samples may be missing.

#include "operations/correlate/missing_sum.hpp"

#include "operations/common/pointwise.hpp"
#include "operations/fft/sparse_sums.hpp"

namespace clfilter::detail {
namespace {

class MissingSum final : public Filter {
 public:
  MissingSum(const char* name, const SumPlan& plan, const MissingInSum& missing, Formulas ending)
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

  std::shared_ptr<const Filter> followed_by(const Formulas& more) const override {
    // The place of the second image is taken by the input.
    if (plan_.fold.around.border.mode() == Border::keep || ending_.size() + more.size() > most_formulas ||
        std::ranges::any_of(more, &Formula::reads_second))
      return nullptr;
    return std::make_shared<MissingSum>(properties.name, plan_, missing_, concatenated(ending_, more));
  }

  void run(const FilterCall& call) const override {
    Session& session = call.session;
    const Chain ending{ending_, part_from(call.in(), plan_.anchor, call.out.shape)};
    if (!missing_.rescales) {
      plan_.sum(call, without_offset_, ending, call.in(), call.out);
    } else if (plan_.fft || !try_skipping_missing(session, without_offset_, {missing_.marker, whole_}, ending,
                                                  call.in(), call.out)) {
      run_chain(session, plan_.fold.real, ending, rescaled_sum(call), call.out);
    }
    keep_rim(session, plan_.fold.real, plan_.fold.around, call.in(), call.out);
  }

 private:
  /// In several launches: one sum is of the samples that are there, and one of their weights.
  Plane rescaled_sum(const FilterCall& call) const {
    using enum Formula::Kind;
    const SampleType real = plan_.fold.real;
    const Border& border = plan_.fold.around.border;
    const auto sum_of = [&](Formula::Kind summand, double constant, const Chain& chain) {
      const Plane summands = call.session.allocate(with_type(call.in().shape, real));
      run_chain(call.session, real, {{{mark_equal, missing_.marker}, {summand}}}, call.in(), summands);
      Fold fold = without_offset_;
      if (border.mode() == Border::zero)
        fold.around.border = Border::constant(std::isnan(border.value()) ? 0 : constant);
      Plane sums = call.session.allocate(with_type(call.out.shape, real));
      plan_.sum(call, fold, chain, summands, sums);
      return sums;
    };
    const Plane present = sum_of(is_present, 1, {});
    // An FFT leaves noise where no weight meets a sample.
    const double faintest = !plan_.fft ? 0 : whole_ * (real == SampleType::f64 ? 0x1p-40 : 0x1p-17);
    Plane sums = sum_of(replace_missing, border.value(), {{{over_present, whole_, faintest, true}}, present});
    if (plan_.fft)
      redo_sparse_sums(
          call, {plan_.fold, plan_.anchor, missing_.marker, whole_, missing_.fills ? faintest : INFINITY},
          present, sums);
    return sums;
  }

  SumPlan plan_;
  MissingInSum missing_;
  Formulas ending_;  ///< Their second image is the input.
  Fold without_offset_;
  double whole_ = 0;
};

}  // namespace

std::shared_ptr<const Filter> make_missing_sum(const char* name, const SumPlan& plan,
                                               const MissingInSum& missing) {
  using enum Formula::Kind;
  Formulas ending;
  if (plan.fold.offset != 0 || missing.negates)
    ending.push_back({affine, missing.negates ? -1.0 : 1.0, plan.fold.offset, true});
  if (!missing.fills) ending.push_back({keep_missing, missing.marker, 0, true});
  return std::make_shared<MissingSum>(name, plan, missing, ending);
}

}  // namespace clfilter::detail
