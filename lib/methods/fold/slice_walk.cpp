#include "methods/fold/slice_walk.hpp"

namespace clfilter::detail {

Reason cannot_walk_through_slices(const Plane& in) {
  return in.pitch * in.shape.height <= INT32_MAX ? Reason{} : Reason{"a slice has more than 2 GiB"};
}

SliceWalk::SliceWalk(const Target& target, const Fold& fold, const Schedule& schedule, const Plane& in,
                     const Plane& out)
    : rows(schedule.group_rows() + fold.around.window.height - 1) {
  const Margins margins(fold.around, in.shape.channels, schedule.cols);
  samples = rows * (margins.left + schedule.group_length() + margins.right);
  source = fold_source(target, fold, schedule, margins, in, out);
  source.files.insert(source.files.end(), {"common/quads.cl", "common/slice_tile.cl", "fold/under_way.cl"});
  source.constants.set("SMALL", true).set("TILE_ROWS", rows);
}

void launch_slice_walk(Lowering& lowering, const ScheduledProgram& program, const Fold& fold, Grid grid,
                       std::size_t halo, const Plane& in, const Plane& out) {
  // Long enough that the slices which two groups both read matter little, and short enough to fill the
  // device.
  const std::size_t groups_each = fold.repeated ? 8 : halo > 16 ? 1 : fold.taps() > 24 ? 2 : 4;
  const std::size_t parts =
      divide_up(groups_each * lowering.compute_units(), grid.across * grid.down * grid.frames);
  const std::size_t each =
      std::min(std::clamp<std::size_t>(divide_up(grid.depth, parts), 2 * halo, 256), grid.depth);
  grid.depth = divide_up(grid.depth, each);
  grid.work *= static_cast<double>(each + halo);
  Arguments arguments = bordered_input(fold.real, in, fold.around.border).plane(out);
  const auto weights = add_weights(arguments, lowering, fold, program.schedule);
  lowering.launch(program, grid, arguments.int32(each));
}

}  // namespace clfilter::detail
