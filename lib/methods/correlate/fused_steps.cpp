// For GPUs: several steps of a flat stencil in local memory (cl/correlate/fused_steps.cl).

#include "methods/correlate/steps.hpp"
#include "methods/fold/source.hpp"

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

Reason cannot_fuse_in_tile(const Target&, const StepsJob& job) {
  const Fold& fold = job.sum.fold;
  if (fold.around.window.depth > 1) return {"the window has a depth"};
  if (fold.around.border.mode() == Border::valid) return {"each step shrinks the image"};
  // A larger window is bound by its arithmetic, and would gain nothing.
  constexpr int most_area = 25;
  if (fold.around.area() > most_area || fold.is_best_split() || fold.is_tree_sum())
    return {"the window is too large"};
  return cannot_fuse_steps(job);
}

Reason should_not_fuse_in_tile(const Target& target, const StepsJob&) {
  return target.is_forced_to(Pattern::direct) ? Reason{"the run forces a schedule"} : Reason{};
}

Work fused_steps_work(const Target& target, const StepsJob& job) {
  const Fold& fold = job.sum.fold;
  const Plane& in = job.sum.in;
  const auto source_for = [&](const Schedule& given) -> std::optional<ScheduledSource> {
    const Window window = fold.around.window;
    const Schedule schedule = window.height == 1 ? given.flattened() : given;
    if (schedule.pattern != Pattern::tile || schedule.cols != 4) return {};
    const Fusion fusion(fold, in.shape.channels, schedule);
    const Margins margins(fold.around, in.shape.channels, schedule.cols);
    const std::size_t rows = schedule.group_rows() + window.height - 1;
    const std::size_t bytes =
        rows * (margins.left + schedule.group_length() + margins.right) * size_of(fold.real);
    if (fusion.steps < 2 || bytes > target.local_memory()) return {};

    ProgramSource source = fold_source(target, fold, schedule, margins, in, in);
    source.files.insert(source.files.end(),
                        {"common/quads.cl", "common/tile.cl", "correlate/fused_steps.cl"});
    source.constants.set("SMALL", true)
        .set("TILE_ROWS", rows)
        .set("MARGIN_X", fusion.margin_x)
        .set("MARGIN_Y", fusion.margin_y);
    return ScheduledSource{schedule, std::move(source)};
  };
  return {cat("steps-", fold_work_name(fold, in.shape, fold.real)), fold.real,
          default_schedules(target, &Profile::fused_steps), source_for};
}

void launch_fused_steps(Lowering& lowering, const StepsJob& job, const ScheduledProgram& program) {
  const auto& [fold, in, out, ending, fft, placement] = job.sum;
  const Schedule& schedule = program.schedule;
  const Fusion fusion(fold, in.shape.channels, schedule);
  Grid grid = Grid::over(out, schedule, 2.0 * job.steps * fold.taps());
  grid.across = divide_up(out.shape.row_samples(), schedule.group_length() - 2 * fusion.margin_x);
  grid.down = divide_up(out.shape.height, schedule.group_rows() - 2 * fusion.margin_y);
  Arguments arguments = bordered_input(fold.real, in, fold.around.border).plane(out);
  const auto weights = add_weights(arguments, lowering, fold, schedule);
  lowering.launch(program, grid, arguments.int32(job.steps));
}

}  // namespace

Reason cannot_fuse_steps(const StepsJob& job) {
  const Plane& in = job.sum.in;
  if (in.shape.type != job.sum.fold.real || !in.aligned())
    return {"the input is not an aligned plane of floats"};
  return job.steps > 1 ? Reason{} : Reason{"there is a single step"};
}

int steps_in_tile(const Fold& fold, int channels, const Schedule& schedule) {
  return Fusion(fold, channels, schedule).steps;
}

Method<StepsJob> fused_steps_method() {
  return {.name = "fused-steps",
          .devices = Devices::gpus,
          .cannot = cannot_fuse_in_tile,
          .should_not = should_not_fuse_in_tile,
          .work = fused_steps_work,
          .emit = launch_fused_steps};
}

}  // namespace clfilter::detail
