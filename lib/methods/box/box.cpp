#include "methods/box/box.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/box/box.cl.
struct BoxStrip {
  std::int32_t width, height, window_width, window_height, anchor_x, anchor_y, line_pitch, slot_lines;
};
static_assert(sizeof(BoxStrip) == 32);

}  // namespace

ProgramSource box_source(const SumJob& job) {
  return {"sum_box", {"common/border.cl", "box/box.cl"}, sample_constants(job.in, job.out)};
}

void launch_box(Lowering& lowering, const SumJob& job, const ScheduledProgram& program,
                const BoxLayout& layout) {
  const auto& [fold, in, out, ending, fft, placement] = job;
  const auto& [window, anchor, border] = fold.around;
  const Shape& shape = out.shape;
  const CpuStrips& strips = layout.strips;
  const BoxStrip strip{strips.width, strips.height, window.width,      window.height,
                       anchor.x,     anchor.y,      layout.line_pitch, layout.slot_lines};
  Grid grid = Grid{strips.across, strips.down, 64.0 * static_cast<double>(shape.row_samples() * shape.height)}
                  .through(shape);
  const auto scratch = allocate_slots(lowering, grid, layout.slot_bytes(fold.real));
  Arguments arguments =
      bordered_input(fold.real, in, border).plane(out).value_of("BoxStrip", strip).buffer(scratch);
  lowering.launch(
      program, grid,
      arguments.real(fold.weights.front()).real(fold.weights.back()).real(fold.scale).real(fold.offset));
}

}  // namespace clfilter::detail
