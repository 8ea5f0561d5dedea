// Chooses the tiles for a fold by chords, and launches it.

#include <clfilter/error.hpp>

#include <bit>

#include "operations/chords/levels.hpp"
#include "operations/chords/source.hpp"
#include "operations/chords/spans.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/chords/chords.cl.
struct ChordTile {
  std::int32_t width, height, pitch, rows, halo;
};
static_assert(sizeof(ChordTile) == 20);

/// What a program has room for, in cells.
struct ChordRoom {
  ChordRoom(const Session& session, const ChordFold& fold, const Schedule& schedule, SampleType in) {
    const int cell = cell_size(fold, in, real_of(session, fold, in), schedule.uses_vectors);
    if (schedule.uses_vectors) {
      vector = static_cast<int>(session.traits().vector_bytes) / cell;
      table = (256 << 10) / cell;  // Both stay in a CPU's second cache.
      outputs = (128 << 10) / cell;
      row_cost = 256 / cell;
    } else {
      const auto group = static_cast<int>(schedule.group());
      table = static_cast<int>(std::min<std::size_t>(session.local_memory(), 36 << 10)) / cell;
      outputs = group * static_cast<int>(std::clamp(std::bit_floor<unsigned>(table / group / 2), 1U, 16U));
      row_cost = 8;
    }
  }

  int table;
  int outputs;
  int vector = 1;
  int row_cost;  ///< What starting another row of the image is worth.
};

struct Tiling {
  ChordTile tile;
  Window piece;
  double cost;
};

/// With the largest pieces of the window that the table has room for, if it has any.
std::optional<Tiling> tiling_of(const ChordFold& fold, const ChordRoom& room, const Shape& out, int width,
                                int height) {
  const Window window = fold.around.window;
  const auto pitch_for = [&](Window piece) {
    return static_cast<int>(round_up(width + (piece.width - 1) * out.channels, room.vector));
  };
  const int shortest =
      fold.kind == Fold::Kind::sum ? sum_parts(std::max(window.width, window.height)).back() : 1;
  Window piece = window;
  while (std::int64_t{pitch_for(piece)} * (height + piece.height - 1) > room.table) {
    const bool is_wider =
        std::int64_t{piece.width - 1} * out.channels * height > std::int64_t{piece.height - 1} * width;
    int& side = is_wider ? piece.width : piece.height;
    if (side <= shortest) return std::nullopt;
    side = std::max(shortest, side * 7 / 8);
  }
  const ChordTile tile{width, height, pitch_for(piece), height + piece.height - 1,
                       (piece.width - 1) * out.channels};
  const std::size_t tables = divide_up(out.row_samples(), width) * divide_up(out.height, height) *
                             divide_up(window.width, piece.width) * divide_up(window.height, piece.height) *
                             window.depth;
  return Tiling{tile, piece, static_cast<double>(tables) * (tile.pitch + room.row_cost) * tile.rows};
}

Tiling best_tiling(const Session& session, const ChordFold& fold, const Schedule& schedule,
                   const ChordRoom& room, const Shape& out) {
  std::optional<Tiling> best;
  const auto consider = [&](int width, int height) {
    const std::optional<Tiling> tiling = tiling_of(fold, room, out, width, height);
    if (tiling && (!best || tiling->cost < best->cost)) best = tiling;
    return tiling.has_value();
  };
  for (int widest = 4 * room.vector; widest <= room.outputs; widest *= 2) {
    if (!schedule.uses_vectors) {
      if (widest <= static_cast<int>(schedule.group()) || widest == room.outputs)
        consider(widest, room.outputs / widest);
      continue;
    }
    const auto width = static_cast<int>(round_up(
        divide_up(out.row_samples(), divide_up(out.row_samples(), widest)), std::size_t{4} * room.vector));
    // A CPU's tiles may be lower, so that each core gets some. Without rows to share, they stay in the first
    // cache.
    const std::size_t tiles_down =
        divide_up(2 * session.compute_units(), divide_up(out.row_samples(), width) * out.slices());
    const int most = std::max(room.outputs / width / (fold.around.window.height == 1 ? 8 : 1), 1);
    auto height = static_cast<int>(divide_up(out.height, std::max(tiles_down, divide_up(out.height, most))));
    // On a narrow image, the halo can leave room for fewer rows than that.
    while (!consider(width, height) && height > 1) height /= 2;
  }
  if (!best)
    throw Unsupported(
        cat(session.device().name, " has too little local memory for this window; try another device"));
  return *best;
}

}  // namespace

void run_chords(Session& session, const ChordFold& fold, const Plane& in, const Plane& out) {
  if (session.on_reference()) return chords_reference(&session, fold, host_view(in), host_view(out));
  if (try_spans(session, fold, in, out)) return;
  const SampleType real = real_of(session, fold, in.shape.type);
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    if (schedule.method != Method::tile || schedule.rows != 1 || schedule.cols != 1) return {};
    const ChordRoom room(session, fold, schedule, in.shape.type);
    ProgramSource source = chord_source("fold_chords", fold, real, in, out);
    source.constants.set("CAPACITY", room.table)
        .set("OUTPUTS", room.outputs / schedule.group())
        .set("RUN_BATCH", 4)
        .set("RUN_WIDTH", 32);
    source.files.push_back(schedule.uses_vectors ? "common/cell_lines.cl" : "common/patch_runs.cl");
    source.files.push_back(schedule.uses_vectors ? "chords/strip.cl" : "chords/tile.cl");
    return ScheduledSource{schedule, std::move(source)};
  };
  const ScheduledProgram program = session.choose({cat("chords-", layout_name(in.shape, out.shape.type)),
                                                   real,
                                                   {one_per_tile},
                                                   {},
                                                   {group_per_tile},
                                                   source_for});

  const ChordRoom room(session, fold, program.schedule, in.shape.type);
  const Tiling tiling = best_tiling(session, fold, program.schedule, room, out.shape);
  const auto list =
      session.table(fold.tables,
                    {TableTag::chord_levels,
                     {tiling.piece.width, tiling.piece.height, tiling.tile.pitch, in.shape.channels}},
                    [&] { return list_levels(fold, tiling.piece, tiling.tile.pitch, in.shape.channels); });
  const std::size_t takes = fold.footprint.is_rectangle() ? 0 : 2 * fold.footprint.chords().size();
  // A piece is staged, and then grown up to 14 times, 8 cells a round.
  const std::size_t pieces = divide_up(fold.around.window.width, tiling.piece.width) *
                             divide_up(fold.around.window.height, tiling.piece.height) *
                             fold.around.window.depth;
  const std::size_t cells_each =
      divide_up(static_cast<std::size_t>(tiling.tile.pitch) * tiling.tile.rows, program.schedule.group());
  const std::size_t cut_chords = takes > 0 ? 2 * divide_up(fold.around.area(), tiling.piece.width)
                                 : fold.kind == Fold::Kind::sum ? fold.around.area() / 8
                                                                : 0;
  session.require_loop_rounds(static_cast<double>(pieces * (3 * cells_each + 64) + takes + cut_chords));
  const Grid grid{
      divide_up(out.shape.row_samples(), tiling.tile.width), divide_up(out.shape.height, tiling.tile.height),
      64 * tiling.cost + 4.0 * static_cast<double>(takes * out.shape.row_samples() * out.shape.height)};
  Arguments arguments =
      bordered_input(real, in, fold.around.border).plane(out).value_of("ChordTile", tiling.tile).buffer(list);
  session.launch(program, grid.through(out.shape),
                 arguments.real(fold.weight).real(fold.scale).real(fold.offset));
}

}  // namespace clfilter::detail
