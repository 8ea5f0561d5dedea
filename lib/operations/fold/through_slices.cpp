#include "operations/fold/through_slices.hpp"

namespace clfilter::detail {
namespace {

/// As measured on an NVIDIA H100.
Schedule schedule_through_slices(const Fold& fold) {
  if (fold.side() > Fold::most_compiled_side) return Schedule::scalar(Method::tile, {4, 1}, {8, 32});
  if (fold.order == Fold::Order::separable || fold.side() > 5)
    return Schedule::scalar(Method::tile, {4, 1}, {16, 16});
  return Schedule::scalar(Method::tile, {4, 2}, {16, fold.side() <= 3 ? 16 : 8});
}

}  // namespace

bool can_walk_through_slices(const Session& session, const Plane& in) {
  return session.may_take_long_walks() && in.pitch * in.shape.height <= INT32_MAX;
}

SliceWalk::SliceWalk(const Session& session, const Fold& fold, const Schedule& schedule, const Plane& in,
                     const Plane& out)
    : rows(schedule.group_rows() + fold.around.window.height - 1) {
  const Margins margins(fold.around, in.shape.channels, schedule.cols);
  samples = rows * (margins.left + schedule.group_length() + margins.right);
  source = fold_source(session, fold, schedule, margins, in, out);
  source.files.insert(source.files.end(), {"common/quads.cl", "common/slice_tile.cl", "fold/under_way.cl"});
  source.constants.set("SMALL", true).set("TILE_ROWS", rows);
}

void launch_slice_walk(Session& session, const ScheduledProgram& program, const Fold& fold, Grid grid,
                       std::size_t halo, const Plane& in, const Plane& out) {
  // Long enough that the slices which two groups both read matter little, and short enough to fill the
  // device.
  const std::size_t groups_each = fold.repeated ? 8 : halo > 16 ? 1 : fold.taps() > 24 ? 2 : 4;
  const std::size_t parts =
      divide_up(groups_each * session.compute_units(), grid.across * grid.down * grid.frames);
  const std::size_t each =
      std::min(std::clamp<std::size_t>(divide_up(grid.depth, parts), 2 * halo, 256), grid.depth);
  grid.depth = divide_up(grid.depth, each);
  grid.work *= static_cast<double>(each + halo);
  Arguments arguments = bordered_input(fold.real, in, fold.around.border).plane(out);
  const auto weights = add_weights(arguments, session, fold, program.schedule);
  session.launch(program, grid, arguments.int32(each));
}

bool try_through_slices(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  const Window window = fold.around.window;
  const bool is_separable = fold.order == Fold::Order::separable;
  const bool is_small = is_separable ? fold.side() <= (session.traits().lean ? Fold::most_compiled_side
                                                                             : Fold::most_compiled_dense_side)
                                     : fold.taps() <= 400 && !Fold::is_long(window);
  if (window.depth == 1 || !is_small || fold.always_split() || !can_walk_through_slices(session, in))
    return false;
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    SliceWalk walk(session, fold, schedule, in, out);
    const std::size_t folded = is_separable ? walk.rows * schedule.group_length() : 4;
    if (!schedule.suits({out}) || (walk.samples + folded) * size_of(fold.real) > session.local_memory() ||
        walk.samples > 32 * schedule.group())
      return {};
    walk.source.files.push_back("fold/through_slices.cl");
    return ScheduledSource{schedule, std::move(walk.source)};
  };
  const std::optional<ScheduledProgram> program =
      session.try_choose({.name = fold_work_name(fold, in.shape, out.shape.type),
                          .real = fold.real,
                          .on_cpus = {},
                          .on_large_gpus = {schedule_through_slices(fold)},
                          .anywhere = {Schedule::scalar(Method::tile, {4, 1}, {16, 8})},
                          .source_for = source_for,
                          .is_tunable = false});
  if (!program) return false;
  launch_slice_walk(session, *program, fold, Grid::over(out, program->schedule, fold.taps()),
                    window.depth - 1, in, out);
  return true;
}

}  // namespace clfilter::detail
