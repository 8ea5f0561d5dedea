#include "operations/box/methods.hpp"

#include <numeric>

namespace clfilter::detail {
namespace {

/// Four of the widest vectors.
constexpr int box_unit = 64;

/// The staged samples, and their parts of 4, 16, 64 and 128 taps.
constexpr int part_lines = 5;
/// What the loops of trees take in each round.
constexpr int panel_vectors = 8;

/// Programs read and write a little beyond both ends of a line.
int pitch_of_line(int samples) { return static_cast<int>(round_up(samples, box_unit)) + 3 * box_unit; }

/// Whether it is a box whose sums across and down are both trees, and both in `real`.
bool is_box_of_trees(const Fold& fold, const Shape& in) {
  const Window window = fold.around.window;
  return fold.is_flat_box() && fold.total_type(in.type) == fold.real &&
         std::min(window.width, window.height) >= Fold::fewest_taps_for_chords;
}

/// Whether both axes are best done in one trip. A strip sums the rows of its halo across too, and its rings
/// are wide. Two passes are spared both, which counts where the window is tall.
bool is_best_in_one_trip(Window window, const CpuStrips& strips) {
  return window.height <= 64 || strips.height >= 8 * window.height;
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
  if (!(is_box_of_trees(fold, in) || fold.is_line_of_chords()) || fold.side() > 1024 ||
      in.row_samples() > INT32_MAX)
    return std::nullopt;
  const Window window = fold.around.window;
  const auto samples_in = [&](std::size_t bytes) { return static_cast<int>(bytes / size_of(fold.real)); };
  const int halo = (window.width - 1) * out.channels;
  const int panel = samples_in(panel_vectors * session.traits().vector_bytes);
  // Lines stay in the first cache and rings in the second, unless the halo would then be much of a line.
  const int widest = halo == 0 ? samples_in(1024) : std::max(samples_in(4096), 8 * halo);
  const CpuStrips strips(session, {out.row_samples(), out.height, out.slices()}, {halo + 1, window.height},
                         widest, std::lcm(panel, out.channels));
  if (!is_line(window) && !is_best_in_one_trip(window, strips)) return std::nullopt;
  // An odd number of cache lines, so that neither lines nor rings crowd the same sets of a cache.
  const int line_pitch =
      static_cast<int>(round_up(strips.width + halo, panel)) + (halo > 0 ? panel : 0) + samples_in(64);
  return BoxMethod{"box-",
                   {"common/stream.cl", "box/panels.cl", "box/across.cl", "box/down.cl", "box/trees.cl"},
                   Constants()
                       .set("ACROSS", window.width > 1)
                       .set("DOWN", window.height > 1)
                       .set("PART_LINES", part_lines)
                       .set("VECTORS", panel_vectors)
                       .set("STREAM", may_stream(session, fold, out)),
                   strips,
                   line_pitch,
                   part_lines + 1 + window.height};
}

}  // namespace clfilter::detail
