#include "operations/erode/rectangle.hpp"

#include "operations/chords/source.hpp"
#include "operations/common/cpu_strips.hpp"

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

}  // namespace

bool try_rectangle(Session& session, const ChordFold& fold, const Plane& in, const Plane& out) {
  const auto& [window, anchor, border] = fold.around;
  if (!session.uses_vectors() || session.is_forced() || !fold.footprint.is_rectangle() || window.depth > 1 ||
      longest_side(window) > most_joined * most_joined)
    return false;
  const Shape& shape = out.shape;
  const SampleType real = session.carrier_of(shape.type);
  const int cell = cell_size(fold, shape.type, real, true);
  const int lanes = static_cast<int>(session.traits().vector_bytes) / cell;
  const int block = vectors_at_once * lanes;
  const int halo = (window.width - 1) * shape.channels;
  // The last block of a line reads up to a halo beyond what was staged.
  const int margin = 2 * static_cast<int>(round_up(halo, block)) + lanes;
  const int lines = window.height + 2;
  const int widest = std::min(widest_line_bytes / cell, (room_bytes / cell / lines - margin) / block * block);
  const CpuStrips strips(session, {shape.row_samples(), shape.height, shape.slices()},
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

  const auto source_for = [&](const Schedule& schedule) {
    ProgramSource source = chord_source("fold_rectangle", fold, real, in, out);
    source.files.insert(source.files.end(), {"common/cell_lines.cl", "erode/rectangle.cl"});
    source.constants.set("CAPACITY", room_bytes / cell);
    return ScheduledSource{schedule, std::move(source)};
  };
  const ScheduledProgram program =
      session.choose(only_on_cpus(cat("rectangle-", layout_name(in.shape, shape.type)), real, source_for));
  const Grid grid{strips.across, strips.down, 32.0 * static_cast<double>(shape.row_samples() * shape.height)};
  session.launch(program, grid.through(shape),
                 bordered_input(real, in, border).plane(out).value_of("RectangleStrip", strip));
  return true;
}

}  // namespace clfilter::detail
