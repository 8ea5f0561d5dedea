// For GPUs: a small sum with a depth in one launch (cl/fold/through_slices.cl).

#include "methods/fold/slice_walk.hpp"

namespace clfilter::detail {
namespace {

Reason cannot_sum_through_slices(const Target&, const SumJob& job) {
  // The slices that are under way are in registers.
  constexpr int most_dense_taps = 400;
  const Fold& fold = job.fold;
  if (fold.around.window.depth == 1) return {"the window is flat"};
  if (fold.always_split()) return {"the sum needs a pass along each axis"};
  const bool fits = fold.order == Fold::Order::separable
                        ? fold.side() <= Fold::most_compiled_dense_side
                        : fold.taps() <= most_dense_taps && !Fold::is_long(fold.around.window);
  return fits ? cannot_walk_through_slices(job.in) : Reason{"the window is too large for its registers"};
}

Reason should_not_sum_through_slices(const Target& target, const SumJob& job) {
  const int most = profile_of(target).most_side_through_slices;
  return job.fold.side() <= most ? Reason{} : Reason{"a side is longer than #", most};
}

Work through_slices_work(const Target& target, const SumJob& job) {
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    SliceWalk walk(target, job.fold, schedule, job.in, job.out);
    const std::size_t folded =
        job.fold.order == Fold::Order::separable ? walk.rows * schedule.group_length() : 4;
    if (!schedule.suits({job.out}) ||
        (walk.samples + folded) * size_of(job.fold.real) > target.local_memory() ||
        walk.samples > 32 * schedule.group())
      return {};
    walk.source.files.push_back("fold/through_slices.cl");
    return ScheduledSource{schedule, std::move(walk.source)};
  };
  JobFacts facts = facts_of(job.fold, job.in.shape, job.out.shape);
  facts.form = job.fold.order == Fold::Order::separable ? WindowForm::separable : WindowForm::dense;
  return {fold_work_name(job.fold, job.in.shape, job.out.shape.type), job.fold.real,
          default_schedules(target, &Profile::through_slices, facts), source_for, false};
}

void launch_through_slices(Lowering& lowering, const SumJob& job, const ScheduledProgram& program) {
  launch_slice_walk(lowering, program, job.fold, Grid::over(job.out, program.schedule, job.fold.taps()),
                    job.fold.around.window.depth - 1, job.in, job.out);
}

}  // namespace

Method<SumJob> through_slices_method() {
  return {.name = "through-slices",
          .devices = Devices::gpus_with_long_loops,
          .cannot = cannot_sum_through_slices,
          .should_not = should_not_sum_through_slices,
          .work = through_slices_work,
          .emit = launch_through_slices,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
