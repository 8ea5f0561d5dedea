// For GPUs: a row or a column of middling length. A work-item grows the chords of its outputs in registers
// (cl/chords/spans.cl).

#include <bit>

#include "methods/chords/chords.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

int longest_part(const ChordFold& fold) { return sum_parts(longest_side(fold.around.window)).back(); }

/// The outputs of a group, and its local memory.
struct SpanTile {
  SpanTile(const ChordFold& fold, const Schedule& group, SampleType real) {
    const bool is_across = fold.around.window.height == 1;
    const int channels = fold.in.shape.channels;
    const int most_halo = 8 * longest_part(fold) - 2;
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

Reason cannot_grow_spans(const Target& target, const ChordFold& fold) {
  constexpr int fewest_taps = 8;  // The longest parts are then pairs.
  const Window window = fold.around.window;
  if (!fold.footprint.is_rectangle() || !is_line(window)) return {"the footprint is no line"};
  const Profile::Spans& limits = profile_of(target).spans;
  const int most = fold.kind != Fold::Kind::sum        ? limits.most_extreme
                   : fold.fold.real == SampleType::f64 ? limits.most_sum_of_doubles
                                                       : limits.most_sum;
  if (longest_side(window) < fewest_taps) return {"the line is shorter than #", fewest_taps};
  return longest_side(window) <= most ? Reason{} : Reason{"the line is longer than #", most};
}

template <class Job>
Work spans_work(const Target& target, const Job& job) {
  const ChordFold fold(job);
  const SampleType real = fold.real_on(target);
  const bool is_across = fold.around.window.height == 1;
  const auto source_for = [=, &target](const Schedule& group) -> std::optional<ScheduledSource> {
    const SpanTile tile(fold, group, real);
    if (tile.width == 0 ||
        size_of(real) * tile.pitch * tile.rows > std::min(target.local_memory(), tile.most_bytes))
      return {};
    ProgramSource source = fold.source(target, "fold_spans");
    source.files.insert(source.files.end(), {"common/patch_runs.cl", "chords/spans.cl"});
    source.constants.set("IS_ACROSS", is_across)
        .set("LEVELS", std::countr_zero<unsigned>(longest_part(fold)));
    source.constants.set("SPAN", tile.span).set("TILE_WIDTH", tile.width).set("TILE_HEIGHT", tile.height);
    source.constants.set("PITCH", tile.pitch).set("TILE_ROWS", tile.rows);
    source.constants.set("RUN_BATCH", 9).set("RUN_WIDTH", 32);
    return ScheduledSource{group, std::move(source)};
  };
  const JobFacts facts{.form = is_across ? WindowForm::row : WindowForm::column,
                       .samples = job.out.shape.row_samples(),
                       .rows = is_long_row(job.out.shape) ? 1 : SIZE_MAX};
  return {cat("spans-", layout_name(job.in.shape, job.out.shape.type)), real,
          default_schedules(target, &Profile::spans_groups, facts), source_for, false};
}

template <class Job>
void launch_spans(Lowering& lowering, const Job& job, const ScheduledProgram& program) {
  const ChordFold fold(job);
  const auto& [window, anchor, border] = fold.around;
  const SampleType real = fold.real_on(lowering);
  const int taps = longest_side(window);
  const Shape& shape = job.out.shape;
  const SpanTile tile(fold, program.schedule, real);
  const Grid grid{divide_up(shape.row_samples(), tile.width), divide_up(shape.height, tile.height),
                  (64.0 + taps) * static_cast<double>(shape.row_samples() * shape.height)};
  Arguments arguments = bordered_input(real, job.in, border).plane(job.out);
  arguments.int32(taps).int32(window.height == 1 ? anchor.x : anchor.y);
  lowering.launch(program, grid.through(shape), fold.add_numbers(arguments));
}

}  // namespace

Method<SumJob> spans_sum_method() {
  return {.name = "spans",
          .devices = Devices::gpus_with_long_loops,
          .cannot =
              [](const Target& target, const SumJob& job) {
                const Reason reason = is_no_tree_sum(job);
                return reason ? reason : cannot_grow_spans(target, ChordFold(job));
              },
          .work = spans_work<SumJob>,
          .emit = launch_spans<SumJob>,
          .yields_to_schedules = true};
}

Method<ExtremeJob> spans_extreme_method() {
  return {.name = "spans",
          .devices = Devices::gpus_with_long_loops,
          .cannot = [](const Target& target,
                       const ExtremeJob& job) { return cannot_grow_spans(target, ChordFold(job)); },
          .work = spans_work<ExtremeJob>,
          .emit = launch_spans<ExtremeJob>,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
