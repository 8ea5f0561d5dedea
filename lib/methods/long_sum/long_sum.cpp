// Weighted sums whose program does not depend on the window's size. cl/long_sum/long_sum.cl says how.

#include <bit>

#include "methods/fold/source.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/long_sum/long_sum.cl.
struct LongSum {
  bool is_one_line() const { return lines == 1 && slices == 1; }

  std::int32_t taps, lines, slices, weight_pitch, left, top, front, is_column, compensated, skips_zeros;
  std::int32_t tile_lines = 1, tile_pitch = 0, slab = 1, staged_taps = Fold::panel;
};
static_assert(sizeof(LongSum) == 56);

constexpr int chunk_taps = 16;
constexpr int sliding_doubles(bool is_dense) { return is_dense ? 12 : 8; }

LongSum long_sum_of(const Fold& fold, const Shape& in) {
  const auto& [window, anchor, border] = fold.around;
  const bool is_column = window.width == 1 && window.depth == 1;
  const int taps = is_column ? window.height : window.width;
  return {.taps = taps,
          .lines = is_column ? 1 : window.height,
          .slices = window.depth,
          .weight_pitch = static_cast<int>(round_up(taps, chunk_taps)),
          .left = -anchor.x * in.channels,
          .top = -anchor.y,
          .front = -fold.around.anchor_z(),
          .is_column = is_column ? 1 : 0,
          .compensated = fold.order == Fold::Order::compensated ? 1 : 0,
          .skips_zeros = fold.has_zeros && !is_integer(in.type) ? 1 : 0};
}

/// A dense window is bound by its arithmetic, and gains from large slabs. A line gains from many groups at a
/// time.
int local_capacity(const Target& target, SampleType real, bool is_dense) {
  const std::size_t kilobytes = is_dense ? 48 : real == SampleType::f64 ? 32 : 24;
  return static_cast<int>(std::min(target.local_memory(), kilobytes << 10) / size_of(real));
}

/// An odd number of accesses, against bank conflicts. Floats go by quads, and doubles one by one.
int pitch_for(const Schedule& schedule, SampleType real, int lines, int taps) {
  const auto length = schedule.group() / lines * schedule.cols;
  return static_cast<int>(length + round_up(taps, chunk_taps)) | (real == SampleType::f64 ? 1 : 4);
}

/// Lays a group's tile out in local memory, and gives the samples and the rows that it covers.
Window fit_local_tile(LongSum& sum, const Schedule& schedule, SampleType real, int capacity,
                      const Shape& out) {
  const std::size_t wanted = sum.is_column != 0 ? 32 : sum.lines > 1 ? 16 : 8;
  const std::size_t there = sum.is_column != 0 ? out.row_samples() : out.height;
  sum.tile_lines = static_cast<int>(std::min({wanted, std::bit_floor(there), schedule.group()}));
  const int line_weights = std::min(sum.weight_pitch, Fold::panel);
  const auto slab_that_fits = [&] {
    sum.tile_pitch = pitch_for(schedule, real, sum.tile_lines, std::min(sum.taps, Fold::panel));
    return (capacity - (sum.tile_lines - 1) * sum.tile_pitch) / (sum.tile_pitch + line_weights);
  };
  while (sum.tile_lines > 1 && slab_that_fits() < std::min(sum.lines, 4)) sum.tile_lines /= 2;
  sum.slab = static_cast<int>(divide_up(sum.lines, divide_up(sum.lines, slab_that_fits())));
  // If local memory has room, a line is loaded once for several panels.
  while (sum.is_one_line() && sum.staged_taps < sum.taps) {
    const int more = std::min(sum.staged_taps + Fold::panel, sum.taps);
    const int pitch = pitch_for(schedule, real, sum.tile_lines, more);
    if (sum.tile_lines * pitch + line_weights > capacity) break;
    std::tie(sum.staged_taps, sum.tile_pitch) = std::pair(more, pitch);
  }
  const int length = static_cast<int>(schedule.group()) / sum.tile_lines * schedule.cols;
  return sum.is_column != 0 ? Window(sum.tile_lines, length) : Window(length * out.channels, sum.tile_lines);
}

// As in cl/long_sum/strip.cl.
constexpr int row_vectors = 96;
constexpr int dense_vectors = 24;
constexpr int column_rows = 48;
constexpr int most_totals = 1152;

/// The same for a tile in a CPU's cache.
Window fit_cached_tile(LongSum& sum, const Target& target, int lanes) {
  if (sum.is_column != 0) {
    sum.tile_lines = most_totals / column_rows;
    return {sum.tile_lines * lanes, column_rows};
  }
  const int samples = (sum.lines == 1 ? row_vectors : dense_vectors) * lanes;
  const int most_rows = sum.lines == 1 ? 8 : most_totals / dense_vectors;
  const double affordable = target.group_budget() / samples / sum.taps / sum.lines / sum.slices;
  sum.tile_lines = static_cast<int>(std::clamp(affordable, 4.0, static_cast<double>(most_rows)));
  return {samples, sum.tile_lines};
}

/// At most, for a work-item of cl/long_sum/tile.cl, with none of its loops unrolled.
double loop_rounds(const LongSum& sum, const Schedule& schedule) {
  return (sum.weight_pitch * (schedule.cols + 8.0) + 128) * sum.lines * sum.slices + 1024;
}

std::vector<double> padded_weights(const Fold& fold, const LongSum& sum) {
  std::vector<double> padded(static_cast<std::size_t>(sum.lines) * sum.slices * sum.weight_pitch);
  for (Index j = 0; j < Index{sum.lines} * sum.slices; ++j)
    std::copy_n(fold.weights.begin() + j * sum.taps, sum.taps, padded.begin() + j * sum.weight_pitch);
  return padded;
}

Reason cannot_sum_long(const Target&, const SumJob& job) {
  const Fold& fold = job.fold;
  if (fold.order == Fold::Order::separable) return {"the weights are separable"};
  if (fold.is_tree_sum()) return {"equal weights are summed as trees"};
  if (fold.order == Fold::Order::chained && !is_line(fold.around.window))
    return {"the sum is one chain through several rows"};
  return {};
}

Reason should_not_sum_long(const Target& target, const SumJob& job) {
  if (!Fold::is_long(job.fold.around.window)) return {"a program of its own is faster for so small a window"};
  return target.is_forced_to(Pattern::direct) ? Reason{"the run forces a schedule"} : Reason{};
}

Work long_sum_work(const Target& target, const SumJob& job) {
  const Fold& fold = job.fold;
  const auto source_for = [&](Schedule schedule) -> std::optional<ScheduledSource> {
    const LongSum sum = long_sum_of(fold, job.in.shape);
    const bool is_one_line = sum.is_one_line();
    const int capacity = local_capacity(target, fold.real, !is_one_line);
    ProgramSource source{"long_sum",
                         {"common/border.cl", "common/compensated.cl", "long_sum/long_sum.cl"},
                         sample_constants(job.in, job.out)};
    if (schedule.uses_vectors) {
      source.files.insert(source.files.end(),
                          {"common/strip_row.cl", "long_sum/runs.cl", "long_sum/strip.cl"});
      return ScheduledSource{schedule, std::move(source)};
    }
    if (fold.real == SampleType::f64) schedule.cols = sliding_doubles(!is_one_line);
    if (pitch_for(schedule, fold.real, 1, Fold::panel) + Fold::panel > capacity ||
        loop_rounds(sum, schedule) > target.traits().most_loop_rounds)
      return {};
    source.files.insert(source.files.end(),
                        {"common/quads.cl", "common/patch.cl", "common/patch_runs.cl", "long_sum/tile.cl"});
    source.constants.set("CAPACITY", capacity).set("IS_LINE", is_one_line);
    source.constants.set("IS_ONE_PANEL", is_one_line && sum.taps <= Fold::panel);
    return ScheduledSource{schedule, std::move(source)};
  };
  return {cat("long-sum-", layout_name(job.in.shape, job.out.shape.type)), fold.real,
          default_schedules(target, &Profile::long_sum), source_for, false};
}

void launch_long_sum(Lowering& lowering, const SumJob& job, const ScheduledProgram& program) {
  const Fold& fold = job.fold;
  const Plane& out = job.out;
  LongSum sum = long_sum_of(fold, job.in.shape);
  const int capacity = local_capacity(lowering, fold.real, !sum.is_one_line());
  const Schedule& schedule = program.schedule;
  const Window tile = schedule.uses_vectors ? fit_cached_tile(sum, lowering, schedule.lanes)
                                            : fit_local_tile(sum, schedule, fold.real, capacity, out.shape);
  const std::size_t groups_for_channels =
      schedule.uses_vectors || sum.is_column != 0 ? 1 : out.shape.channels;
  const Grid grid{divide_up(out.shape.row_samples(), tile.width) * groups_for_channels,
                  divide_up(out.shape.height, tile.height),
                  (fold.taps() + 16.0) * static_cast<double>(out.shape.row_samples() * out.shape.height)};
  const std::size_t bytes = size_of(fold.real) * sum.lines * sum.slices * sum.weight_pitch;
  const auto weights = lowering.table(
      fold.tables, {TableTag::padded_weights, {sum.is_column}}, bytes,
      [&](const auto& buffer) { lowering.write(*buffer, padded_weights(fold, sum), fold.real); });
  Arguments arguments = bordered_input(fold.real, job.in, fold.around.border)
                            .plane(out)
                            .value_of("LongSum", sum)
                            .buffer(weights);
  lowering.launch(program, grid.through(out.shape), arguments.real(fold.scale).real(fold.offset));
}

}  // namespace

Method<SumJob> long_sum_method() {
  return {.name = "long-sum",
          .devices = Devices::with_programs,
          .cannot = cannot_sum_long,
          .should_not = should_not_sum_long,
          .work = long_sum_work,
          .emit = launch_long_sum};
}

}  // namespace clfilter::detail
