#include "operations/correlate/fused_volume_steps.hpp"

#include "operations/fold/through_slices.hpp"

namespace clfilter::detail {
namespace {

/// Each step but the last spoils a pixel on each side of the tile.
Window spoilt_by(int steps, int channels) {
  return {static_cast<int>(round_up(static_cast<std::size_t>(steps - 1) * channels, 4)), steps - 1};
}

std::optional<ScheduledProgram> choose_volume_steps(Session& session, const Fold& fold, int steps,
                                                    const Plane& in) {
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    SliceWalk walk(session, fold, schedule, in, in);
    const Window margin = spoilt_by(steps, in.shape.channels);
    if (steps * walk.samples * size_of(fold.real) > session.local_memory() ||
        std::size_t{4} * margin.height > schedule.group_rows() ||
        std::size_t{4} * margin.width > schedule.group_length())
      return {};
    walk.source.files.push_back("correlate/fused_volume_steps.cl");
    walk.source.constants.set("STEPS", steps).set("MARGIN_X", margin.width).set("MARGIN_Y", margin.height);
    walk.source.constants.set("KEEPS", fold.around.border.mode() == Border::keep);
    return ScheduledSource{schedule, std::move(walk.source)};
  };
  return session.try_choose({.name = cat("steps-", fold_work_name(fold, in.shape, fold.real)),
                             .real = fold.real,
                             .on_cpus = {},
                             .on_large_gpus = {Schedule::scalar(Method::tile, {4, 2}, {16, 16})},
                             .anywhere = {Schedule::scalar(Method::tile, {4, 2}, {16, 8})},
                             .source_for = source_for,
                             .is_tunable = false});
}

}  // namespace

int fusable_volume_steps(Session& session, const Fold& fold, const Plane& in) {
  constexpr int steps = 3;  // On an H100, 2 and 4 take a third longer.
  const auto& [window, anchor, border] = fold.around;
  const bool suits = window == Window(3, 3, 3) && anchor == middle_of(window) &&
                     fold.order == Fold::Order::chained && border.mode() != Border::reflect101 &&
                     in.shape.type == fold.real && in.aligned();
  return suits && can_walk_through_slices(session, in) && choose_volume_steps(session, fold, steps, in)
             ? steps
             : 1;
}

void run_fused_volume_steps(Session& session, const Fold& fold, int steps, const Plane& in,
                            const Plane& out) {
  const ScheduledProgram program = choose_volume_steps(session, fold, steps, in).value();
  const Window margin = spoilt_by(steps, in.shape.channels);
  Grid grid = Grid::over(out, program.schedule, 2.0 * steps * fold.taps());
  grid.across =
      divide_up(out.shape.row_samples(), program.schedule.group_length() - std::size_t{2} * margin.width);
  grid.down = divide_up(out.shape.height, program.schedule.group_rows() - std::size_t{2} * margin.height);
  launch_slice_walk(session, program, fold, grid, std::size_t{2} * steps, in, out);
}

}  // namespace clfilter::detail
