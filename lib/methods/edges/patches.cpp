#include "methods/edges/patches.hpp"

#include "methods/common/channels.hpp"
#include "methods/common/window.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

/// Each channel is a frame of the two planes.
void launch_patch_means(Lowering& lowering, const PatchMeans& means, const Plane& in, const Plane& out) {
  Constants constants =
      Constants().set("OUT_TYPE", out.shape.type).set("COLOURS", means.colours).set("PLANES", means.channels);
  constants.set("PATCH_WIDTH", means.patch.width)
      .set("PATCH_HEIGHT", means.patch.height)
      .set("PATCH_DEPTH", means.patch.depth);
  constants.set("HAS_GAPS", means.has_gaps).set("FILLS", means.fills);
  const auto source_for = [&](Schedule schedule) -> std::optional<ScheduledSource> {
    // The sums of all colours of a block must fit the registers.
    schedule.rows = std::max(2 * schedule.rows / (means.colours + 1), 1);
    if (!schedule.suits({out})) return {};
    return ScheduledSource{schedule,
                           {"non_local_means",
                            {"common/functions.cl", "edges/patch_weights.cl", "edges/patches.cl"},
                            constants}};
  };
  const ScheduledProgram program =
      lowering.program_for({"", means.real, default_schedules(lowering, &Profile::patches), source_for});
  const int lines = program.schedule.rows + means.patch.height - 1;
  lowering.require_loop_rounds(1.1 * static_cast<double>(area_of(means.search)) *
                               (means.patch.depth > 1 ? lines * means.patch.depth : 1));
  const Plane padded =
      padded_copy(lowering, means.real, in, means.around(), out.shape, program.schedule.rows);
  Grid grid = Grid::over(out, program.schedule, means.work() * means.channels);
  grid.frames /= means.channels;
  Arguments arguments = Arguments(means.real).plane(padded).plane(out);
  arguments.int32(means.search.width).int32(means.search.height).int32(means.search.depth).real(means.gain);
  lowering.launch(program, grid, std::move(arguments));
}

}  // namespace

void emit_patch_means(Lowering& lowering, const PatchMeans& means, const Plane& in, const Plane& out) {
  if (in.shape.channels > 1) {
    const bool was_flat = std::exchange(lowering.is_flat, false);
    const Plane apart = channels_to_frames(lowering, in);
    Shape shape = out.shape;
    shape.frames *= std::exchange(shape.channels, 1);
    shape.alpha = false;
    const Plane results = lowering.allocate(shape);
    emit_patch_means(lowering, means, apart, results);
    frames_to_channels(lowering, results, out);
    lowering.is_flat = was_flat;
  } else if (lowering.is_host()) {
    lowering.on_host("patches", [&](Host& host) { patch_means_on_host(host, means, in, out); });
  } else {
    launch_patch_means(lowering, means, in, out);
  }
}

}  // namespace clfilter::detail
