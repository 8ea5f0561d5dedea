// For CPUs: the minimum or the maximum of a small rectangle in one trip (cl/erode/rectangle.cl).

#include "methods/chords/chords.hpp"
#include "methods/common/cpu_strips.hpp"

namespace clfilter::detail {
namespace {

// As in cl/erode/rectangle.cl.
struct RectangleStrip {
  std::int32_t width, height, pitch, window_width, window_height, anchor_x, anchor_y, part_width, part_height;
};
static_assert(sizeof(RectangleStrip) == 36);
constexpr int vectors_at_once = 4;
constexpr int most_joined = 6;

constexpr int room_bytes = 256 << 10;
constexpr int widest_line_bytes = 8192;

/// The pixels that are joined first. That step stores its results, which pays only for a longer side.
int part_of_side(int side) { return side <= most_joined ? 1 : static_cast<int>(std::ceil(std::sqrt(side))); }

Reason cannot_fold_rectangle(const Target&, const ExtremeJob& job) {
  constexpr int longest = most_joined * most_joined;
  if (!job.extreme.is_flat_rectangle()) return {"the footprint is no flat rectangle"};
  return job.fold.side() <= longest ? Reason{} : Reason{"a side is longer than #", longest};
}

Reason should_not_fold_rectangle(const Target&, const ExtremeJob& job) {
  if (!job.extreme.splits_slices()) return {};
  return {"two passes are faster beyond a side of #", Extreme::most_side_in_one_pass};
}

Work rectangle_work(const Target& target, const ExtremeJob& job) {
  const ChordFold fold(job);
  ProgramSource source = fold.source(target, "fold_rectangle");
  source.constants.set("DESCENDING", fold.kind == Fold::Kind::maximum);
  source.files.insert(source.files.end(), {"common/cell_lines.cl", "erode/rectangle.cl"});
  source.constants.set("CAPACITY", room_bytes / fold.cell_size(target, true));
  return strip_work(target, cat("rectangle-", layout_name(job.in.shape, job.out.shape.type)),
                    fold.real_on(target), std::move(source));
}

void launch_rectangle(Lowering& lowering, const ExtremeJob& job, const ScheduledProgram& program) {
  const auto& [window, anchor, border] = job.extreme.around;
  const Shape& shape = job.out.shape;
  const SampleType real = lowering.carrier_of(shape.type);
  const int cell = vector_key_size(shape.type);
  const int lanes = static_cast<int>(lowering.traits().vector_bytes) / cell;
  const int block = vectors_at_once * lanes;
  const int halo = (window.width - 1) * shape.channels;
  // The last block of a line reads up to a halo beyond what was staged.
  const int margin = 2 * static_cast<int>(round_up(halo, block)) + lanes;
  const int lines = window.height + 2;
  const int widest = std::min(widest_line_bytes / cell, (room_bytes / cell / lines - margin) / block * block);
  const CpuStrips strips(lowering, {shape.row_samples(), shape.height, shape.slices()},
                         {halo + 1, window.height}, widest, block);
  const RectangleStrip strip{strips.width,
                             strips.height,
                             (strips.width + margin) / lanes,
                             window.width,
                             window.height,
                             anchor.x,
                             anchor.y,
                             part_of_side(window.width),
                             part_of_side(window.height)};
  const Grid grid{strips.across, strips.down, 32.0 * static_cast<double>(shape.row_samples() * shape.height)};
  lowering.launch(program, grid.through(shape),
                  bordered_input(real, job.in, border).plane(job.out).value_of("RectangleStrip", strip));
}

}  // namespace

Method<ExtremeJob> rectangle_ring_method() {
  return {.name = "rectangle-ring",
          .devices = Devices::cpus,
          .cannot = cannot_fold_rectangle,
          .should_not = should_not_fold_rectangle,
          .work = rectangle_work,
          .emit = launch_rectangle,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
