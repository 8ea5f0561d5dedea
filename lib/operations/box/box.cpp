#include "operations/box/box.hpp"

#include <numeric>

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

/// How one of the programs does a box.
struct BoxMethod {
  const char* name;
  std::vector<const char*> files;
  CpuStrips strips;
  int line_pitch;  ///< In scratch memory.
  int slot_lines;
};

int pitch_of_line(int samples) { return static_cast<int>(round_up(samples, box_unit)) + 3 * box_unit; }

std::optional<BoxMethod> by_running_sums(const Session& session, const Fold& fold, const Shape& in,
                                         const Shape& out) {
  // The running sums of a row stay in the second cache.
  if (!fold.is_exact_box(in.type) || fold.taps() < 8 || in.row_samples() > 1U << 15) return std::nullopt;
  const Window window = fold.around.window;
  const int halo = (window.width - 1) * out.channels;
  const int whole_rows = static_cast<int>(round_up(out.row_samples(), box_unit));
  const CpuStrips strips(session, {out.row_samples(), out.height, out.slices()}, {halo + 1, window.height},
                         whole_rows, whole_rows);
  return BoxMethod{"running-box-", {"box/running.cl"}, strips, pitch_of_line(strips.width + halo), 3};
}

/// Whether both axes are best done in one trip. A tile sums the rows of its halo across too, which two passes
/// are spared.
bool suits_tiles(const Fold& fold, const Shape& in) {
  const Window window = fold.around.window;
  return fold.is_flat_box() && fold.total_type(in.type) == fold.real &&
         std::min(window.width, window.height) >= Fold::fewest_taps_for_chords && window.height <= 96 &&
         in.height >= std::size_t{16} * window.height;
}

std::optional<BoxMethod> by_trees(const Session& session, const Fold& fold, const Shape& in,
                                  const Shape& out) {
  const bool is_tiled = suits_tiles(fold, in);
  if (!(is_tiled || fold.is_line_of_chords()) || fold.side() > 1024 || in.row_samples() > INT32_MAX)
    return std::nullopt;
  const Window window = fold.around.window;
  const int halo = (window.width - 1) * out.channels;
  // A line stays in the first cache and a tile in the last, unless the halo would then be much of them.
  const int widest = std::max(static_cast<int>(8192 / size_of(fold.real)), 4 * halo);
  const CpuStrips strips(session, {out.row_samples(), out.height, out.slices()}, {halo + 1, window.height},
                         widest, std::lcm(box_unit, out.channels), is_tiled ? 256 : CpuStrips::tall);
  const int rows = strips.height + window.height - 1;
  const int line_pitch = pitch_of_line(std::max({strips.width + halo, box_unit * window.height, rows}));
  const std::size_t between = is_tiled ? static_cast<std::size_t>(strips.width + box_unit) * rows : 0;
  return BoxMethod{"box-",
                   {"box/panels.cl", "box/across.cl", "box/down.cl", "box/trees.cl"},
                   strips,
                   line_pitch,
                   3 + static_cast<int>(divide_up(between, line_pitch))};
}

}  // namespace

bool try_box(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (!session.uses_vectors() || session.is_forced()) return false;
  const Shape& shape = out.shape;
  std::optional<BoxMethod> method = by_running_sums(session, fold, in.shape, shape);
  if (!method) method = by_trees(session, fold, in.shape, shape);
  if (!method) return false;
  const std::size_t slot = size_of(fold.real) * method->line_pitch * method->slot_lines;
  if (!session.can_spare(slot)) return false;

  const auto& [window, anchor, border] = fold.around;
  const auto source_for = [&](const Schedule& schedule) {
    ProgramSource source{"sum_box", {"common/border.cl", "box/box.cl"}, sample_constants(in, out)};
    source.files.insert(source.files.end(), method->files.begin(), method->files.end());
    source.constants.set("ACROSS", fold.around.window.width > 1).set("DOWN", fold.around.window.height > 1);
    return ScheduledSource{schedule, std::move(source)};
  };
  const ScheduledProgram program = session.choose(
      only_on_cpus(cat(method->name, layout_name(in.shape, shape.type)), fold.real, source_for));
  const CpuStrips& strips = method->strips;
  const BoxStrip strip{strips.width, strips.height, window.width,       window.height,
                       anchor.x,     anchor.y,      method->line_pitch, method->slot_lines};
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
