// The method "chords": a group grows the chords of a whole tile together. It takes any footprint.

#include <clfilter/error.hpp>

#include <bit>

#include "methods/chords/levels.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/chords/chords.cl.
struct ChordTile {
  std::int32_t width, height, pitch, rows, halo;
};
static_assert(sizeof(ChordTile) == 20);

/// What a program has room for, in cells.
struct ChordRoom {
  ChordRoom(const Target& target, const ChordFold& fold, const Schedule& schedule) {
    const int cell = fold.cell_size(target, schedule.uses_vectors);
    if (schedule.uses_vectors) {
      vector = static_cast<int>(target.traits().vector_bytes) / cell;
      table = (256 << 10) / cell;  // Both stay in a CPU's second cache.
      outputs = (128 << 10) / cell;
      row_cost = 256 / cell;
    } else {
      const auto group = static_cast<int>(schedule.group());
      table = static_cast<int>(std::min<std::size_t>(target.local_memory(), 36 << 10)) / cell;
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

Tiling best_tiling(const Target& target, const ChordFold& fold, const Schedule& schedule,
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
        divide_up(2 * target.compute_units(), divide_up(out.row_samples(), width) * out.slices());
    const int most = std::max(room.outputs / width / (fold.around.window.height == 1 ? 8 : 1), 1);
    auto height = static_cast<int>(divide_up(out.height, std::max(tiles_down, divide_up(out.height, most))));
    // On a narrow image, the halo can leave room for fewer rows than that.
    while (!consider(width, height) && height > 1) height /= 2;
  }
  if (!best)
    throw Unsupported(
        cat(target.device().name, " has too little local memory for this window; try another device"));
  return *best;
}

template <class Job>
Work chords_work(const Target& target, const Job& job) {
  const ChordFold fold(job);
  const auto source_for = [&target, fold](const Schedule& schedule) -> std::optional<ScheduledSource> {
    if (schedule.pattern != Pattern::tile || schedule.rows != 1 || schedule.cols != 1) return {};
    const ChordRoom room(target, fold, schedule);
    ProgramSource source = fold.source(target, "fold_chords");
    source.constants.set("CAPACITY", room.table)
        .set("OUTPUTS", room.outputs / schedule.group())
        .set("RUN_BATCH", 4)
        .set("RUN_WIDTH", 32);
    source.files.push_back(schedule.uses_vectors ? "common/cell_lines.cl" : "common/patch_runs.cl");
    source.files.push_back(schedule.uses_vectors ? "chords/strip.cl" : "chords/tile.cl");
    return ScheduledSource{schedule, std::move(source)};
  };
  return {cat("chords-", layout_name(job.in.shape, job.out.shape.type)), fold.real_on(target),
          default_schedules(target, &Profile::tiles), source_for};
}

template <class Job>
void launch_chords(Lowering& lowering, const Job& job, const ScheduledProgram& program) {
  const ChordFold fold(job);
  const Plane& in = job.in;
  const Plane& out = job.out;
  const ChordRoom room(lowering, fold, program.schedule);
  const Tiling tiling = best_tiling(lowering, fold, program.schedule, room, out.shape);
  const auto& [window, anchor, border] = fold.around;
  // The parts of a rectangle have one owner.
  const TableTag tag{TableTag::chord_levels,
                     {tiling.piece.width, tiling.piece.height, tiling.tile.pitch, in.shape.channels,
                      window.width, window.height, anchor.y}};
  const auto list = lowering.table(fold.fold.tables, tag, [&] {
    return list_levels(fold, tiling.piece, tiling.tile.pitch, in.shape.channels);
  });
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
  lowering.require_loop_rounds(static_cast<double>(pieces * (3 * cells_each + 64) + takes + cut_chords));
  const Grid grid{
      divide_up(out.shape.row_samples(), tiling.tile.width), divide_up(out.shape.height, tiling.tile.height),
      64 * tiling.cost + 4.0 * static_cast<double>(takes * out.shape.row_samples() * out.shape.height)};
  Arguments arguments = bordered_input(fold.real_on(lowering), in, border)
                            .plane(out)
                            .value_of("ChordTile", tiling.tile)
                            .buffer(list);
  lowering.launch(program, grid.through(out.shape), fold.add_numbers(arguments));
}

}  // namespace

Method<SumJob> chords_sum_method() {
  return {.name = "chords",
          .devices = Devices::with_programs,
          .cannot = [](const Target&, const SumJob& job) { return is_no_tree_sum(job); },
          .work = chords_work<SumJob>,
          .emit = launch_chords<SumJob>};
}

Method<ExtremeJob> chords_extreme_method() {
  return {.name = "chords",
          .devices = Devices::with_programs,
          .work = chords_work<ExtremeJob>,
          .emit = launch_chords<ExtremeJob>};
}

}  // namespace clfilter::detail
