// For GPUs: a separable fold of middling size in one launch (cl/fold/both_passes.cl).

#include "methods/fold/source.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/fold/both_passes.cl.
struct Passes {
  std::int32_t left, first_tap, end_tap, above, window_height, rows;
};
static_assert(sizeof(Passes) == 24);

constexpr int rows_at_once = 16;

/// All but `rows`.
Passes passes_of(const Fold& fold, int channels) {
  const auto& [window, anchor, border] = fold.around;
  const int before = static_cast<int>(round_up(anchor.x, 4));
  const int first_tap = before - anchor.x;
  return {before * channels, first_tap, first_tap + window.width, anchor.y, window.height, 0};
}

int taps_needed(const Passes& passes) { return std::max(passes.end_tap, passes.window_height); }

/// The taps along each axis that the program has room for. A few programs serve all sizes.
int room_for(const Target& target, const Fold& fold, int channels) {
  constexpr int widest_group = 128, least_room = 32;
  const int cells_each_row = static_cast<int>(target.local_memory() / size_of(fold.real)) / rows_at_once;
  const int fitting = (cells_each_row - 2 * widest_group - 8) / channels / 8 * 8;
  const Profile::BothPasses& limits = profile_of(target).both_passes;
  if (fold.real != SampleType::f64)
    return std::min(channels > 1 ? limits.room_for_channels : limits.room_for_grey, fitting);
  return std::min(taps_needed(passes_of(fold, channels)) <= least_room ? least_room : limits.room_for_doubles,
                  fitting);
}

/// The same fold under a window that fills the program's room. Only the weights that Passes names count.
Fold with_weights_in_place(const Target& target, const Fold& fold, const Shape& in) {
  const Passes passes = passes_of(fold, in.channels);
  const int taps = room_for(target, fold, in.channels);
  Fold padded = fold;
  padded.around = {{taps, taps}, {0, 0}, fold.around.border};
  if (fold.weights.empty()) return padded;
  const auto column = fold.weights.begin() + fold.around.window.width;
  padded.weights.assign(std::size_t{2} * taps, 0);
  std::copy(fold.weights.begin(), column, padded.weights.begin() + passes.first_tap);
  std::copy(column, fold.weights.end(), padded.weights.end() - passes.window_height);
  if (fold.total_type(in.type) != fold.real) padded.scale *= fold.weights.back();
  return padded;
}

/// The rows of a group: few enough to fill the device, and with their halo a whole number of rounds.
int rows_for(const Target& target, const Passes& passes, std::size_t strips, std::size_t height) {
  const std::size_t parts = std::max<std::size_t>(6 * target.compute_units() / strips, 1);
  const std::size_t halo = passes.window_height - 1;
  const std::size_t rows = std::clamp<std::size_t>(divide_up(height, parts), rows_at_once, 512);
  return static_cast<int>(round_up(rows + halo, rows_at_once) - halo);
}

// The fold of these jobs may be a minimum or a maximum.

Reason cannot_do_both_passes(const Target& target, const SumJob& job) {
  const Fold& fold = job.fold;
  const Shape& in = job.in.shape;
  if (fold.order != Fold::Order::separable || fold.around.window.depth > 1)
    return {"the window is not flat and separable"};
  if (fold.always_split() && !fold.is_exact_box(in.type)) return {"the sum needs a pass along each axis"};
  const int room = room_for(target, fold, in.channels);
  return taps_needed(passes_of(fold, in.channels)) <= room ? Reason{}
                                                           : Reason{"it has room for # taps", room};
}

Reason should_not_do_both_passes(const Target& target, const SumJob& job) {
  const Fold& fold = job.fold;
  if (is_long_row(job.in.shape)) return {"the image is one row"};
  if (!fold.is_best_split())
    return {"a program of its own is faster up to a side of #", Fold::most_compiled_side};
  const bool is_sum = fold.kind == Fold::Kind::sum;
  if (is_sum && !fold.always_split()) return {};
  if (!is_sum && job.in.shape.type == SampleType::f64) return {"chords are faster for f64"};
  const int most = profile_of(target).both_passes.most_box_side;
  return fold.side() <= most ? Reason{} : Reason{"chords are faster beyond a side of #", most};
}

Work both_passes_work(const Target& target, const SumJob& job) {
  const auto source_for = [&target, job](const Schedule& schedule) -> std::optional<ScheduledSource> {
    if (schedule.group() < rows_at_once) return {};
    const Shape& in = job.in.shape;
    const Fold padded = with_weights_in_place(target, job.fold, in);
    ProgramSource source =
        fold_source(target, padded, schedule, {padded.around, in.channels, 4}, job.in, job.out);
    source.files.insert(source.files.end(), {"common/quads.cl", "common/totals.cl", "fold/both_passes.cl"});
    source.constants.set("SMALL", true).set("TOTAL_TYPE", job.fold.total_type(in.type));
    source.constants.set("IS_ALIGNED", job.in.aligned());
    return ScheduledSource{schedule, std::move(source)};
  };
  return {fold_work_name(job.fold, job.in.shape, job.out.shape.type), job.fold.real,
          default_schedules(target, &Profile::both_passes_groups), source_for, false};
}

void launch_both_passes(Lowering& lowering, const SumJob& job, const ScheduledProgram& program) {
  const Fold& fold = job.fold;
  const Shape& shape = job.out.shape;
  const std::size_t strips = divide_up(shape.row_samples(), program.schedule.group());
  Passes passes = passes_of(fold, shape.channels);
  passes.rows = rows_for(lowering, passes, strips * shape.slices(), shape.height);
  const Grid grid{strips, divide_up(shape.height, passes.rows),
                  (fold.taps() + 16.0) * static_cast<double>(shape.row_samples() * shape.height)};
  Arguments arguments = bordered_input(fold.real, job.in, fold.around.border).plane(job.out);
  const auto weights =
      add_weights(arguments, lowering, with_weights_in_place(lowering, fold, job.in.shape), program.schedule);
  lowering.launch(program, grid.through(shape), std::move(arguments.value_of("Passes", passes)));
}

}  // namespace

Method<SumJob> both_passes_sum_method() {
  return {.name = "both-passes",
          .devices = Devices::gpus_with_long_loops,
          .cannot = cannot_do_both_passes,
          .should_not = should_not_do_both_passes,
          .work = both_passes_work,
          .emit = launch_both_passes,
          .yields_to_schedules = true};
}

Method<ExtremeJob> both_passes_extreme_method() {
  return {.name = "both-passes",
          .devices = Devices::gpus_with_long_loops,
          .cannot =
              [](const Target& target, const ExtremeJob& job) {
                const Reason reason = is_no_fold(job);
                return reason ? reason : cannot_do_both_passes(target, {job.fold, job.in, job.out});
              },
          .should_not =
              [](const Target& target, const ExtremeJob& job) {
                return should_not_do_both_passes(target, {job.fold, job.in, job.out});
              },
          .work =
              [](const Target& target, const ExtremeJob& job) {
                return both_passes_work(target, {job.fold, job.in, job.out});
              },
          .emit =
              [](Lowering& lowering, const ExtremeJob& job, const ScheduledProgram& program) {
                launch_both_passes(lowering, {job.fold, job.in, job.out}, program);
              },
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
