#include "operations/box/box.hpp"

#include "operations/common/cpu_strips.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/box/box.cl.
struct BoxStrip {
  std::int32_t width, height, window_width, window_height, anchor_x, anchor_y, line_pitch, slot_lines;
};
static_assert(sizeof(BoxStrip) == 32);

/// Four of the widest vectors. Programs read and write up to that far beyond both ends of a line.
constexpr int box_unit = 64;

}  // namespace

bool try_box(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (!session.uses_vectors() || session.is_forced() || !fold.is_flat_box()) return false;
  const auto& [window, anchor, border] = fold.around;
  const Shape& shape = out.shape;
  const int halo = (window.width - 1) * shape.channels;
  // The running sums of a row stay in the second cache.
  const bool runs =
      fold.is_exact_box(in.shape.type) && fold.taps() >= 8 && in.shape.row_samples() <= 1U << 15;
  const bool has_chords = std::min(window.width, window.height) >= Fold::fewest_taps_for_chords;
  if (!runs && !(has_chords && fold.side() <= 1024 && in.shape.row_samples() <= INT32_MAX)) return false;

  // The lines of trees stay in the first cache, unless the halo would then be most of them.
  const int widest = std::max(static_cast<int>(8192 / size_of(fold.real)), 2 * halo);
  const int whole_rows = static_cast<int>(round_up(shape.row_samples(), box_unit));
  const CpuStrips strips(session, {shape.row_samples(), shape.height, shape.slices()},
                         {halo + 1, window.height}, runs ? whole_rows : widest, runs ? whole_rows : box_unit);
  const BoxStrip strip{strips.width,
                       strips.height,
                       window.width,
                       window.height,
                       anchor.x,
                       anchor.y,
                       static_cast<int>(round_up(strips.width + halo, box_unit)) + 3 * box_unit,
                       runs ? 3 : 3 + window.height};
  const std::size_t slot = size_of(fold.real) * strip.line_pitch * strip.slot_lines;
  if (!session.can_spare(slot)) return false;

  const auto source_for = [&](const Schedule& schedule) {
    return ScheduledSource{schedule,
                           {"sum_box",
                            {"common/border.cl", "box/box.cl", runs ? "box/running.cl" : "box/trees.cl"},
                            sample_constants(in, out)}};
  };
  const ScheduledProgram program = session.choose(only_on_cpus(
      cat(runs ? "running-box-" : "box-", layout_name(in.shape, shape.type)), fold.real, source_for));
  Grid grid = Grid{strips.across, strips.down, 64.0 * static_cast<double>(shape.row_samples() * shape.height)}
                  .through(shape);
  const auto scratch = allocate_slots(session, grid, slot);
  Arguments arguments =
      bordered_input(fold.real, in, border).plane(out).value_of("BoxStrip", strip).buffer(scratch);
  session.launch(
      program, grid,
      arguments.real(fold.weights.front()).real(fold.weights.back()).real(fold.scale).real(fold.offset));
  return true;
}

}  // namespace clfilter::detail
