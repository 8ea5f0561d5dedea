// For CPUs: ranks of bytes under a rectangle, from histograms of columns (cl/median/histogram.cl).

#include "methods/common/cpu_strips.hpp"
#include "methods/common/window.hpp"
#include "methods/jobs.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/median/histogram.cl.
struct HistogramStrip {
  std::int32_t width, height, window_width, window_height, anchor_x, anchor_y, rank, slot_bytes;
};
static_assert(sizeof(HistogramStrip) == 32);

constexpr std::size_t column_bytes = 17 * 32 + 8;

/// The columns of a strip stay in the second cache.
CpuStrips histogram_strips(const Target& target, const RankJob& job) {
  const Shape& out = job.out.shape;
  const Window window = job.rank.around.window;
  return {target,
          {out.width, out.height, out.slices() * out.channels},
          window,
          std::max(512 - window.width, 2 * window.width)};
}

std::size_t histogram_bytes(const CpuStrips& strips, Window window) {
  return round_up((strips.width + window.width) * column_bytes, 64);
}

Reason cannot_count_bytes(const Target& target, const RankJob& job) {
  const Window window = job.rank.around.window;
  if (size_of(job.in.shape.type) != 1) return {"the samples are not bytes"};
  if (!job.rank.footprint.is_rectangle() || window.depth > 1) return {"the footprint is no flat rectangle"};
  if (job.rank.footprint.count() > INT32_MAX) return {"the footprint has more than # pixels", INT32_MAX};
  if (target.can_spare(histogram_bytes(histogram_strips(target, job), window))) return {};
  return {"there is no memory to spare for its histograms"};
}

Reason should_not_count_bytes(const Target& target, const RankJob& job) {
  const auto [rows, columns] = profile_of(target).histograms;
  if (job.rank.around.window.height < rows) return {"the window has fewer than # rows", rows};
  return job.out.shape.width >= columns ? Reason{} : Reason{"the image is very narrow"};
}

Work histogram_work(const Target& target, const RankJob& job) {
  return strip_work(
      target, cat("median-histogram-", layout_name(job.in.shape, job.out.shape.type)), SampleType::f32,
      {"rank_by_histogram",
       {"common/border.cl", "median/histogram.cl"},
       sample_constants(job.in, job.out).set("WIDE_BINS", job.rank.footprint.count() > UINT16_MAX)});
}

void launch_histogram(Lowering& lowering, const RankJob& job, const ScheduledProgram& program) {
  const auto& [rank, in, out] = job;
  const auto& [window, anchor, border] = rank.around;
  const CpuStrips strips = histogram_strips(lowering, job);
  const std::size_t slot = histogram_bytes(strips, window);
  Grid grid = Grid{strips.across * out.shape.channels, strips.down,
                   400.0 * static_cast<double>(out.shape.row_samples() * out.shape.height)}
                  .through(out.shape);
  const auto scratch = allocate_slots(lowering, grid, slot);
  const HistogramStrip strip{strips.width,
                             strips.height,
                             window.width,
                             window.height,
                             anchor.x,
                             anchor.y,
                             static_cast<int>(rank.rank),
                             static_cast<int>(slot)};
  lowering.launch(program, grid,
                  bordered_input(SampleType::f32, in, border)
                      .plane(out)
                      .value_of("HistogramStrip", strip)
                      .buffer(scratch));
}

}  // namespace

Method<RankJob> histogram_method() {
  return {.name = "histogram",
          .devices = Devices::cpus,
          .cannot = cannot_count_bytes,
          .should_not = should_not_count_bytes,
          .work = histogram_work,
          .emit = launch_histogram};
}

}  // namespace clfilter::detail
