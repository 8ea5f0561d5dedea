#include "operations/median/histogram.hpp"

#include "operations/common/cpu_strips.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/median/histogram.cl.
struct HistogramStrip {
  std::int32_t width, height, window_width, window_height, anchor_x, anchor_y, rank, slot_bytes;
};
static_assert(sizeof(HistogramStrip) == 32);

constexpr std::size_t column_bytes = 17 * 32 + 8;

}  // namespace

bool try_histogram(Session& session, const Footprint& footprint, const Neighbourhood& around,
                   std::int64_t rank, const Plane& in, const Plane& out) {
  const auto& [window, anchor, border] = around;
  // A column's bins have 16 bits.
  const bool suits = size_of(in.shape.type) == 1 && footprint.is_rectangle() && window.depth == 1 &&
                     window.height <= UINT16_MAX && footprint.count() <= INT32_MAX && window.height > 4 &&
                     out.shape.width >= 16;
  if (!suits || !session.uses_vectors()) return false;
  // The columns of a strip stay in the second cache.
  const CpuStrips strips(session,
                         {out.shape.width, out.shape.height, out.shape.slices() * out.shape.channels}, window,
                         std::max(512 - window.width, 2 * window.width));
  const std::size_t slot = round_up((strips.width + window.width) * column_bytes, 64);
  if (!session.can_spare(slot)) return false;
  const auto source_for = [&](const Schedule& schedule) {
    return ScheduledSource{schedule,
                           {"rank_by_histogram",
                            {"common/border.cl", "median/histogram.cl"},
                            sample_constants(in, out).set("WIDE_BINS", footprint.count() > UINT16_MAX)}};
  };
  const ScheduledProgram program = session.choose(only_on_cpus(
      cat("median-histogram-", layout_name(in.shape, out.shape.type)), SampleType::f32, source_for));
  Grid grid = Grid{strips.across * out.shape.channels, strips.down,
                   400.0 * static_cast<double>(out.shape.row_samples() * out.shape.height)}
                  .through(out.shape);
  const auto scratch = allocate_slots(session, grid, slot);
  const HistogramStrip strip{strips.width, strips.height, window.width,           window.height,
                             anchor.x,     anchor.y,      static_cast<int>(rank), static_cast<int>(slot)};
  session.launch(program, grid,
                 bordered_input(SampleType::f32, in, border)
                     .plane(out)
                     .value_of("HistogramStrip", strip)
                     .buffer(scratch));
  return true;
}

}  // namespace clfilter::detail
