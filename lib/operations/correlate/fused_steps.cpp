#include "operations/correlate/fused_steps.hpp"

#include "operations/correlate/fused_volume_steps.hpp"

namespace clfilter::detail {
namespace {

/// A tile's steps, and the rim that they spoil.
struct Fusion {
  Fusion(const Fold& fold, int channels, const Schedule& schedule) {
    const std::size_t reach_x = fold.around.halo().reach[0];
    const std::size_t reach_y = fold.around.halo().reach[1];
    // Each further step saves less memory traffic, and wastes more of the tile. The rim gets at most a
    // quarter.
    const auto fitting = [](std::size_t extent, std::size_t each) {
      return each == 0 ? SIZE_MAX : extent / 8 / each;
    };
    const std::size_t further = std::min({fitting(schedule.group_length(), reach_x * channels),
                                          fitting(schedule.group_rows(), reach_y), std::size_t{15}});
    steps = static_cast<int>(further) + 1;
    margin_x = round_up(further * reach_x * channels, schedule.cols);
    margin_y = further * reach_y;
  }

  int steps;
  std::size_t margin_x;
  std::size_t margin_y;
};

std::optional<ScheduledProgram> choose_fused(Session& session, const Fold& fold, const Plane& in) {
  const Window window = fold.around.window;
  const auto source_for = [&](const Schedule& given) -> std::optional<ScheduledSource> {
    const Schedule schedule = window.height == 1 ? given.flattened() : given;
    if (schedule.method != Method::tile || schedule.cols != 4) return {};
    const Fusion fusion(fold, in.shape.channels, schedule);
    const Margins margins(fold.around, in.shape.channels, schedule.cols);
    const std::size_t rows = schedule.group_rows() + window.height - 1;
    const std::size_t bytes =
        rows * (margins.left + schedule.group_length() + margins.right) * size_of(fold.real);
    if (fusion.steps < 2 || bytes > session.local_memory()) return {};

    ProgramSource source = fold_source(session, fold, schedule, margins, in, in);
    source.files.insert(source.files.end(),
                        {"common/quads.cl", "common/tile.cl", "correlate/fused_steps.cl"});
    source.constants.set("SMALL", true)
        .set("TILE_ROWS", rows)
        .set("MARGIN_X", fusion.margin_x)
        .set("MARGIN_Y", fusion.margin_y);
    return ScheduledSource{schedule, std::move(source)};
  };
  // A larger window is bound by its arithmetic, and gains nothing.
  if (fold.around.area() > 25 || fold.is_best_split() || fold.around.border.mode() == Border::valid ||
      in.shape.type != fold.real || !in.aligned() || session.on_reference() || session.uses_vectors() ||
      session.is_forced_to(Method::direct)) {
    return {};
  }
  return session.try_choose({cat("steps-", fold_work_name(fold, in.shape, fold.real)),
                             fold.real,
                             {},
                             {},
                             fused_step_schedules(),
                             source_for});
}

}  // namespace

Schedules fused_step_schedules() { return {large_square_tile, square_tile}; }

int fusable_steps(Session& session, const Fold& fold, const Plane& in) {
  if (fold.around.window.depth > 1) return fusable_volume_steps(session, fold, in);
  const std::optional<ScheduledProgram> program = choose_fused(session, fold, in);
  return program ? Fusion(fold, in.shape.channels, program->schedule).steps : 1;
}

void run_fused_steps(Session& session, const Fold& fold, int steps, const Plane& in, const Plane& out) {
  if (fold.around.window.depth > 1) return run_fused_volume_steps(session, fold, steps, in, out);
  const ScheduledProgram program = choose_fused(session, fold, in).value();
  const Schedule& schedule = program.schedule;
  const Fusion fusion(fold, in.shape.channels, schedule);
  Grid grid = Grid::over(out, schedule, 2.0 * steps * fold.taps());
  grid.across = divide_up(out.shape.row_samples(), schedule.group_length() - 2 * fusion.margin_x);
  grid.down = divide_up(out.shape.height, schedule.group_rows() - 2 * fusion.margin_y);
  Arguments arguments = bordered_input(fold.real, in, fold.around.border).plane(out);
  const auto weights = add_weights(arguments, session, fold, schedule);
  session.launch(program, grid, arguments.int32(steps));
}

}  // namespace clfilter::detail
