#include "operations/box/methods.hpp"

#include <numeric>

namespace clfilter::detail {
namespace {

/// Four of the widest vectors. Programs read and write up to that far beyond both ends of a line.
constexpr int box_unit = 64;

int pitch_of_line(int samples) { return static_cast<int>(round_up(samples, box_unit)) + 3 * box_unit; }

/// Whether both axes are best done in one trip. A tile sums the rows of its halo across too, which two passes
/// are spared.
bool suits_tiles(const Fold& fold, const Shape& in) {
  const Window window = fold.around.window;
  return fold.is_flat_box() && fold.total_type(in.type) == fold.real &&
         std::min(window.width, window.height) >= Fold::fewest_taps_for_chords && window.height <= 96 &&
         in.height >= std::size_t{16} * window.height;
}

}  // namespace

std::optional<BoxMethod> by_running_sums(const Session& session, const Fold& fold, const Shape& in,
                                         const Shape& out) {
  // The running sums of a row stay in the second cache.
  if (!fold.is_exact_box(in.type) || fold.taps() < 8 || in.row_samples() > 1U << 15) return std::nullopt;
  const Window window = fold.around.window;
  const int halo = (window.width - 1) * out.channels;
  const int whole_rows = static_cast<int>(round_up(out.row_samples(), box_unit));
  const CpuStrips strips(session, {out.row_samples(), out.height, out.slices()}, {halo + 1, window.height},
                         whole_rows, whole_rows);
  return BoxMethod{"running-box-", {"box/running.cl"}, {}, strips, pitch_of_line(strips.width + halo), 3};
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
                   Constants().set("ACROSS", window.width > 1).set("DOWN", window.height > 1),
                   strips,
                   line_pitch,
                   3 + static_cast<int>(divide_up(between, line_pitch))};
}

}  // namespace clfilter::detail
