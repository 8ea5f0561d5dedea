// The methods that have no program, and rewrite a job as several simpler ones.

#include "methods/alpha/alpha.hpp"
#include "methods/fft/sparse_sums.hpp"
#include "methods/pointwise/expression.hpp"
#include "methods/profile.hpp"
#include "methods/tables.hpp"

namespace clfilter::detail {
namespace {

Reason cannot_split_sum(const Target&, const SumJob& job) {
  return job.fold.order == Fold::Order::separable ? Reason{} : Reason{"the weights are not separable"};
}

Reason should_not_split_sum(const Target& target, const SumJob& job) {
  const Fold& fold = job.fold;
  if (fold.splits_along_z() || fold.always_split()) return {};
  if (!fold.is_best_split()) return {"one launch is faster up to a side of #", Fold::most_compiled_side};
  const std::size_t between = job.out.shape.row_samples() * all_rows(job.in.shape) * size_of(fold.real);
  return target.can_spare(between) ? Reason{}
                                   : Reason{"there is no memory to spare for the plane in between"};
}

void emit_split_sum(Lowering& lowering, const SumJob& job, const ScheduledProgram&) {
  const Fold& fold = job.fold;
  auto [first, last] = split_in_two(fold);
  if (const SampleType total = fold.total_type(job.in.shape.type); total != fold.real) {
    last.scale *= last.weights[0];
    std::ranges::fill(last.weights, 1);
    last.integer_total = total;
  }
  const std::size_t height = (fold.splits_along_z() ? job.out : job.in).shape.height;
  const Plane between =
      lowering.allocate(with_type(with_size(job.in.shape, job.out.shape.width, height), fold.real));
  emit_sum(lowering, {first, job.in, between});
  emit_sum(lowering, {last, between, job.out});
}

Reason cannot_split_extreme(const Target&, const ExtremeJob& job) {
  if (!job.extreme.footprint.is_rectangle()) return {"the footprint is no rectangle"};
  return is_line(job.extreme.around.window) ? Reason{"the footprint is a line"} : Reason{};
}

Reason should_not_split_extreme(const Target& target, const ExtremeJob& job) {
  const Window window = job.extreme.around.window;
  if (window.depth > 1 || job.extreme.splits_slices()) return {};
  const Profile::Extremes& limits = profile_of(target).extremes;
  const int shortest = job.in.shape.type == SampleType::f64 ? limits.split_doubles_from : limits.split_from;
  if (std::min(window.width, window.height) < shortest || target.limits_loops() ||
      target.overrides().schedule)
    return {"one pass is faster for a rectangle of this size"};
  return target.can_spare(2 * job.in.shape.bytes())
             ? Reason{}
             : Reason{"there is no memory to spare for the plane in between"};
}

void emit_split_extreme(Lowering& lowering, const ExtremeJob& job, const ScheduledProgram&) {
  const Neighbourhood& around = job.extreme.around;
  const bool is_deep = around.window.depth > 1;
  const Extreme first = job.extreme.part(is_deep ? around.in_slice() : around.along(0));
  const Shape& in = job.in.shape;
  const PerAxis<std::size_t> shrink = first.around.halo().shrink;
  const Plane between = lowering.allocate(with_size(in, in.width - shrink[0], in.height - shrink[1]));
  emit_extreme(lowering, first, job.in, between);
  emit_extreme(lowering, job.extreme.part(around.along(is_deep ? 2 : 1)), between, job.out);
}

void emit_ending_apart(Lowering& lowering, const SumJob& job, const ScheduledProgram&) {
  const Plane sums = lowering.allocate(with_type(job.out.shape, job.fold.real));
  emit_sum(lowering, {job.fold, job.in, sums, nullptr, job.fft, job.placement});
  emit_ending(lowering, job.fold.real, *job.ending, sums, job.out);
}

/// The sum of what an expression makes of each sample. Under a constant border, that is `outside` beyond the
/// image.
Plane sum_of_summands(Lowering& lowering, const PresentSumJob& job, const Expression& summand, double outside,
                      const Ending* ending) {
  Fold fold = job.sum.fold;
  const Plane summands = lowering.allocate(with_type(job.sum.in.shape, fold.real));
  emit_ending(lowering, fold.real, {summand.after(nan_where_equal(first_sample(), job.marker))}, job.sum.in,
              summands);
  if (Border& border = fold.around.border; border.mode() == Border::zero)
    border = Border::constant(std::isnan(border.value()) ? 0 : outside);
  Plane sums = lowering.allocate(with_type(job.sum.out.shape, fold.real));
  emit_sum(lowering, {fold, summands, sums, ending, job.sum.fft, job.sum.placement});
  return sums;
}

/// One sum is of the samples that are there, and one of their weights.
void emit_two_sums(Lowering& lowering, const PresentSumJob& job, const ScheduledProgram&) {
  const Expression x = first_sample();
  const Expression weight = second_sample();
  const auto& [fold, in, out, ending, fft, placement] = job.sum;
  const Plane present = sum_of_summands(lowering, job, is_equal(x, x), 1, nullptr);
  // An FFT leaves noise where no weight meets a sample.
  const double faintest = fft == nullptr ? 0 : job.whole * (fold.real == SampleType::f64 ? 0x1p-40 : 0x1p-17);
  const Expression rescaled = x * Expression(Operator::divide_by_positive, {job.whole, weight});
  const Ending rescaling{choose(is_less(faintest, weight), rescaled, not_a_number()), present};
  const Plane sums = sum_of_summands(lowering, job, choose(is_nan(x), Expression(Operator::zero), x),
                                     fold.around.border.value(), &rescaling);
  if (fft != nullptr)
    emit_sparse_sums(lowering, {fold, job.centre, job.marker, job.whole, job.fills ? faintest : INFINITY},
                     *placement, in, present, sums);
  emit_ending(lowering, fold.real, ending != nullptr ? *ending : Ending{x}, sums, out);
}

void emit_alpha_apart(Lowering& lowering, const AlphaSumJob& job, const ScheduledProgram&) {
  const SampleType real = job.sum.fold.real;
  const Plane& in = job.sum.in;
  const bool keeps_type = job.before.action == AlphaWork::Action::count_hidden && job.before.a == 0;
  const Plane summands = lowering.allocate(keeps_type ? in.shape : with_type(in.shape, real));
  const Plane sums = lowering.allocate(with_type(job.sum.out.shape, real));
  emit_alpha(lowering, real, job.channels, job.before, in, in, summands);
  job.emit_sum(summands, sums);
  const bool is_premultiplied = job.after.action == AlphaWork::Action::unpremultiply;
  emit_alpha(lowering, real, job.channels, job.after, sums, is_premultiplied ? sums : job.centres,
             job.sum.out);
}

}  // namespace

Method<AlphaSumJob> alpha_apart_method() {
  return {.name = "alpha-apart", .devices = Devices::all, .emit = emit_alpha_apart};
}

Method<SumJob> split_sum_method() {
  return {.name = "split",
          .devices = Devices::all,
          .cannot = cannot_split_sum,
          .should_not = should_not_split_sum,
          .emit = emit_split_sum};
}

Method<ExtremeJob> split_extreme_method() {
  return {.name = "split",
          .devices = Devices::all,
          .cannot = cannot_split_extreme,
          .should_not = should_not_split_extreme,
          .emit = emit_split_extreme};
}

Method<SumJob> ending_apart_method() {
  return {.name = "ending-apart", .devices = Devices::all, .emit = emit_ending_apart};
}

Method<ExtremeJob> extreme_ending_apart_method() {
  return {.name = "ending-apart",
          .devices = Devices::all,
          .emit = [](Lowering& lowering, const ExtremeJob& job, const ScheduledProgram&) {
            const Plane picked = lowering.allocate(with_type(job.out.shape, job.in.shape.type));
            emit_extreme(lowering, job.extreme, job.in, picked);
            emit_ending(lowering, job.fold.real, *job.ending, picked, job.out);
          }};
}

Method<PresentSumJob> two_sums_method() {
  return {.name = "two-sums", .devices = Devices::all, .emit = emit_two_sums};
}

Method<StepsJob> single_step_method() {
  return {.name = "single-step",
          .devices = Devices::all,
          .emit = [](Lowering& lowering, const StepsJob& job, const ScheduledProgram&) {
            emit_sum(lowering, job.sum);
          }};
}

}  // namespace clfilter::detail
