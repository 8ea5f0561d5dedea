#include "operations/chords/spans.hpp"

#include <bit>

#include "operations/chords/source.hpp"

namespace clfilter::detail {
namespace {

// All sizes are as measured on an NVIDIA H200.

/// The longest parts are then pairs.
constexpr int fewest_taps = 8;

/// Beyond this, growing all parts of a tile together is faster.
int most_taps(const ChordFold& fold) {
  if (fold.kind != Fold::Kind::sum) return 127;
  return fold.real == SampleType::f64 ? 511 : 255;
}

/// The taller a column is, the narrower and taller is the first tile that fits.
Schedules groups_for(bool is_across, const Shape& out) {
  const auto group = [](int x, int y) { return Schedule::scalar(Method::tile, {1, 1}, {x, y}); };
  if (is_across) return {is_long_row(out) ? group(128, 1) : group(64, 2)};
  return {group(32, 4), group(16, 8), group(8, 16)};
}

/// The outputs of a group, and its local memory.
struct SpanTile {
  SpanTile(const Schedule& group, bool is_across, int channels, SampleType real, int most_halo) {
    if (!is_across && most_halo >= 128) {
      span = real == SampleType::f32 ? 33 : 15;
      if (real == SampleType::f64) most_bytes = 48 << 10;
    }
    width = is_across ? group.group_x / channels * channels * span : group.group_x;
    height = is_across ? group.group_y : group.group_y * span;
    pitch = width + (is_across ? most_halo * channels : 0);
    rows = height + (is_across ? 0 : most_halo);
  }

  int span = 17;
  std::size_t most_bytes = 36 << 10;  ///< A larger tile leaves room for too few groups.
  int width, height, pitch, rows;
};

}  // namespace

bool try_spans(Session& session, const ChordFold& fold, const Plane& in, const Plane& out) {
  const int taps = longest_side(fold.around.window);
  if (!session.may_take_long_walks() || !fold.footprint.is_rectangle() || !is_line(fold.around.window) ||
      fold.around.window.depth > 1 || taps < fewest_taps || taps > most_taps(fold))
    return false;
  const bool is_across = fold.around.window.height == 1;
  const SampleType real = real_of(session, fold, in.shape.type);
  const int longest = sum_parts(taps).back();
  const auto tile_for = [&](const Schedule& group) {
    return SpanTile(group, is_across, in.shape.channels, real, 8 * longest - 2);
  };
  const auto source_for = [&](const Schedule& group) -> std::optional<ScheduledSource> {
    const SpanTile tile = tile_for(group);
    if (tile.width == 0 ||
        size_of(real) * tile.pitch * tile.rows > std::min(session.local_memory(), tile.most_bytes))
      return {};
    ProgramSource source = chord_source("fold_spans", fold, real, in, out);
    source.files.insert(source.files.end(), {"common/patch_runs.cl", "chords/spans.cl"});
    source.constants.set("IS_ACROSS", is_across).set("LEVELS", std::countr_zero<unsigned>(longest));
    source.constants.set("SPAN", tile.span).set("TILE_WIDTH", tile.width).set("TILE_HEIGHT", tile.height);
    source.constants.set("PITCH", tile.pitch).set("TILE_ROWS", tile.rows);
    source.constants.set("RUN_BATCH", 9).set("RUN_WIDTH", 32);
    return ScheduledSource{group, std::move(source)};
  };
  const std::optional<ScheduledProgram> program =
      session.try_choose({.name = cat("spans-", layout_name(in.shape, out.shape.type)),
                          .real = real,
                          .on_cpus = {},
                          .on_large_gpus = {},
                          .anywhere = groups_for(is_across, out.shape),
                          .source_for = source_for,
                          .is_tunable = false});
  if (!program) return false;

  const Shape& shape = out.shape;
  const SpanTile tile = tile_for(program->schedule);
  const Grid grid{divide_up(shape.row_samples(), tile.width), divide_up(shape.height, tile.height),
                  (64.0 + taps) * static_cast<double>(shape.row_samples() * shape.height)};
  Arguments arguments = bordered_input(real, in, fold.around.border).plane(out);
  arguments.int32(taps).int32(is_across ? fold.around.anchor.x : fold.around.anchor.y);
  session.launch(*program, grid.through(shape),
                 arguments.real(fold.weight).real(fold.scale).real(fold.offset));
  return true;
}

}  // namespace clfilter::detail
