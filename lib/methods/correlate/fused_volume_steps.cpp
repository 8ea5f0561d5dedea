// For GPUs: steps of a 3x3x3 stencil that share a launch (cl/correlate/fused_volume_steps.cl).

#include "methods/correlate/steps.hpp"
#include "methods/fold/slice_walk.hpp"

namespace clfilter::detail {
namespace {

/// Each step but the last spoils a pixel on each side of the tile.
Window spoilt_by(int steps, int channels) {
  return {static_cast<int>(round_up(static_cast<std::size_t>(steps - 1) * channels, 4)), steps - 1};
}

Reason cannot_fuse_through_slices(const Target&, const StepsJob& job) {
  const Fold& fold = job.sum.fold;
  const auto& [window, anchor, border] = fold.around;
  if (window != Window(3, 3, 3) || anchor != middle_of(window) || fold.order != Fold::Order::chained)
    return {"the window is not a dense and centred 3x3x3"};
  if (border.mode() == Border::reflect101) return {"it lacks this border"};
  const Reason reason = cannot_fuse_steps(job);
  return reason ? reason : cannot_walk_through_slices(job.sum.in);
}

Work fused_volume_work(const Target& target, const StepsJob& job) {
  const Fold& fold = job.sum.fold;
  const Plane& in = job.sum.in;
  const int& steps = job.steps;
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    SliceWalk walk(target, fold, schedule, in, in);
    const Window margin = spoilt_by(steps, in.shape.channels);
    if (steps * walk.samples * size_of(fold.real) > target.local_memory() ||
        std::size_t{4} * margin.height > schedule.group_rows() ||
        std::size_t{4} * margin.width > schedule.group_length())
      return {};
    walk.source.files.push_back("correlate/fused_volume_steps.cl");
    walk.source.constants.set("STEPS", steps).set("MARGIN_X", margin.width).set("MARGIN_Y", margin.height);
    walk.source.constants.set("KEEPS", fold.around.border.mode() == Border::keep);
    return ScheduledSource{schedule, std::move(walk.source)};
  };
  return {cat("steps-", fold_work_name(fold, in.shape, fold.real)), fold.real,
          default_schedules(target, &Profile::fused_volume_steps), source_for, false};
}

void launch_fused_volume_steps(Lowering& lowering, const StepsJob& job, const ScheduledProgram& program) {
  const auto& [fold, in, out, ending, fft, placement] = job.sum;
  const int steps = job.steps;
  const Window margin = spoilt_by(steps, in.shape.channels);
  Grid grid = Grid::over(out, program.schedule, 2.0 * steps * fold.taps());
  grid.across =
      divide_up(out.shape.row_samples(), program.schedule.group_length() - std::size_t{2} * margin.width);
  grid.down = divide_up(out.shape.height, program.schedule.group_rows() - std::size_t{2} * margin.height);
  launch_slice_walk(lowering, program, fold, grid, std::size_t{2} * steps, in, out);
}

}  // namespace

Method<StepsJob> fused_volume_steps_method() {
  return {.name = "fused-volume-steps",
          .devices = Devices::gpus_with_long_loops,
          .cannot = cannot_fuse_through_slices,
          .work = fused_volume_work,
          .emit = launch_fused_volume_steps,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
