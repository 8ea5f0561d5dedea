// For CPUs: a separable sum in one trip, across into a ring of rows and from there down
// (cl/long_sum/separable.cl). Its program does not depend on the window's size.

#include "methods/common/cpu_strips.hpp"
#include "methods/fold/source.hpp"

namespace clfilter::detail {
namespace {

// As in cl/long_sum/separable.cl.
struct SeparableStrip {
  std::int32_t width, height, pitch, window_width, window_height, anchor_x, anchor_y;
};
static_assert(sizeof(SeparableStrip) == 28);
constexpr int runs = 12;
constexpr int rows_down = 4;

/// The ring stays in the second cache.
constexpr int ring_room_bytes = 384 << 10;
constexpr int most_vectors = 192;

/// In vectors.
int ring_capacity(const Target& target) {
  return ring_room_bytes / static_cast<int>(target.traits().vector_bytes);
}

Reason cannot_sum_in_ring(const Target&, const SumJob& job) {
  const Fold& fold = job.fold;
  if (fold.order != Fold::Order::separable || fold.around.window.depth > 1)
    return {"the window is not flat and separable"};
  if (fold.always_split()) return {"the sum needs a pass along each axis"};
  if (fold.around.window.height < rows_down - 1) return {"the window has fewer than # rows", rows_down - 1};
  if (fold.has_zeros && !is_integer(job.in.shape.type)) return {"it cannot skip weights of 0"};
  return {};
}

Reason should_not_sum_in_ring(const Target&, const SumJob& job) {
  if (!job.fold.is_best_split())
    return {"a program of its own is faster up to a side of #", Fold::most_compiled_side};
  // It sums the border's rows across too, which two passes are spared.
  if (job.in.shape.height < std::size_t{2} * job.fold.around.window.height)
    return {"the image is not twice as tall as the window"};
  return {};
}

Work separable_ring_work(const Target& target, const SumJob& job) {
  return strip_work(target, cat("ring-", fold_work_name(job.fold, job.in.shape, job.out.shape.type)),
                    job.fold.real,
                    {"sum_separable",
                     {"common/border.cl", "common/strip_row.cl", "long_sum/runs.cl", "long_sum/separable.cl"},
                     sample_constants(job.in, job.out).set("CAPACITY", ring_capacity(target))});
}

void launch_separable_ring(Lowering& lowering, const SumJob& job, const ScheduledProgram& program) {
  const auto& [fold, in, out, ending, fft, placement] = job;
  const auto& [window, anchor, border] = fold.around;
  const Shape& shape = out.shape;
  const int lanes = program.schedule.lanes;
  const int capacity = ring_capacity(lowering);
  const int halo = (window.width - 1) * shape.channels;
  // Each row of the ring has two vectors to spare, which keep them out of the same sets of a cache.
  const int fitting = (capacity - static_cast<int>(divide_up(halo, lanes))) / (window.height + rows_down) - 2;
  const int widest = std::min(fitting, most_vectors) / runs * runs;
  // A halo at the sides is only staged, which costs little beside the sums.
  const CpuStrips strips(lowering, {shape.row_samples(), shape.height, shape.slices()},
                         {halo / window.width + 1, window.height}, widest * lanes, runs * lanes);
  const SeparableStrip strip{
      strips.width, strips.height, strips.width / lanes + 2, window.width, window.height, anchor.x, anchor.y};
  const Grid grid{strips.across, strips.down,
                  (fold.taps() + 16.0) * static_cast<double>(shape.row_samples() * shape.height)};
  const auto weights = weights_table(lowering, fold);
  Arguments arguments =
      bordered_input(fold.real, in, border).plane(out).value_of("SeparableStrip", strip).buffer(weights);
  lowering.launch(program, grid.through(shape), arguments.real(fold.scale).real(fold.offset));
}

}  // namespace

Method<SumJob> separable_ring_method() {
  return {.name = "separable-ring",
          .devices = Devices::cpus,
          .cannot = cannot_sum_in_ring,
          .should_not = should_not_sum_in_ring,
          .work = separable_ring_work,
          .emit = launch_separable_ring,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
