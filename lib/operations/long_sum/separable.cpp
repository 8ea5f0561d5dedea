#include "operations/long_sum/separable.hpp"

#include "operations/common/cpu_strips.hpp"

namespace clfilter::detail {
namespace {

// As in cl/long_sum/separable.cl.
struct SeparableStrip {
  std::int32_t width, height, pitch, window_width, window_height, anchor_x, anchor_y;
};
static_assert(sizeof(SeparableStrip) == 28);
constexpr int runs = 12;
constexpr int rows_down = 4;

/// The ring stays in the second cache.
constexpr int ring_room_bytes = 384 << 10;
constexpr int most_vectors = 192;

bool suits_one_trip(const Fold& fold, const Shape& in) {
  const Window window = fold.around.window;
  const bool must_skip_zeros = fold.has_zeros && !is_integer(in.type);
  // It sums the border's rows across too, which two passes are spared.
  const bool is_mostly_inside = in.height >= std::size_t{2} * window.height;
  return fold.kind == Fold::Kind::sum && fold.is_best_split() && !fold.always_split() && window.depth == 1 &&
         window.height >= rows_down - 1 && !must_skip_zeros && is_mostly_inside;
}

}  // namespace

bool try_long_separable(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (!session.uses_vectors() || session.is_forced() || !suits_one_trip(fold, in.shape)) return false;
  const auto& [window, anchor, border] = fold.around;
  const Shape& shape = out.shape;
  const auto vector_bytes = static_cast<int>(session.traits().vector_bytes);
  const int lanes = vector_bytes / static_cast<int>(size_of(fold.real));
  const int capacity = ring_room_bytes / vector_bytes;
  const int halo = (window.width - 1) * shape.channels;
  // Each row of the ring has two vectors to spare, which keep them out of the same sets of a cache.
  const int fitting = (capacity - static_cast<int>(divide_up(halo, lanes))) / (window.height + rows_down) - 2;
  const int widest = std::min(fitting, most_vectors) / runs * runs;
  // A halo at the sides is only staged, which costs little beside the sums.
  const CpuStrips strips(session, {shape.row_samples(), shape.height, shape.slices()},
                         {halo / window.width + 1, window.height}, widest * lanes, runs * lanes);
  const SeparableStrip strip{
      strips.width, strips.height, strips.width / lanes + 2, window.width, window.height, anchor.x, anchor.y};

  const auto source_for = [&](const Schedule& schedule) {
    return ScheduledSource{
        schedule,
        {"sum_separable",
         {"common/border.cl", "common/strip_row.cl", "long_sum/runs.cl", "long_sum/separable.cl"},
         sample_constants(in, out).set("CAPACITY", capacity)}};
  };
  const ScheduledProgram program = session.choose(
      only_on_cpus(cat("long-separable-", layout_name(in.shape, shape.type)), fold.real, source_for));
  const Grid grid{strips.across, strips.down,
                  (fold.taps() + 16.0) * static_cast<double>(shape.row_samples() * shape.height)};
  const auto weights = weights_table(session, fold);
  Arguments arguments =
      bordered_input(fold.real, in, border).plane(out).value_of("SeparableStrip", strip).buffer(weights);
  session.launch(program, grid.through(shape), arguments.real(fold.scale).real(fold.offset));
  return true;
}

}  // namespace clfilter::detail
