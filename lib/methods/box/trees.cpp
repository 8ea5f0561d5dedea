// For CPUs: a box or a line of equal weights as trees, across in lines and down through rings
// (cl/box/trees.cl).

#include <numeric>

#include "methods/box/box.hpp"

namespace clfilter::detail {
namespace {

/// The staged samples, and their parts of 4, 16, 64 and 128 taps.
constexpr int part_lines = 5;
/// What the loops of trees take in each round.
constexpr int panel_vectors = 8;

BoxLayout trees_layout(const Target& target, const SumJob& job) {
  const Fold& fold = job.fold;
  const Shape& out = job.out.shape;
  const Window window = fold.around.window;
  const auto samples_in = [&](std::size_t bytes) { return static_cast<int>(bytes / size_of(fold.real)); };
  const int halo = (window.width - 1) * out.channels;
  const int panel = samples_in(panel_vectors * target.traits().vector_bytes);
  // Lines stay in the first cache and rings in the second, unless the halo would then be much of a line.
  const int widest = halo == 0 ? samples_in(1024) : std::max(samples_in(4096), 8 * halo);
  const CpuStrips strips(target, {out.row_samples(), out.height, out.slices()}, {halo + 1, window.height},
                         widest, std::lcm(panel, out.channels));
  // An odd number of cache lines, so that neither lines nor rings crowd the same sets of a cache.
  const int line_pitch =
      static_cast<int>(round_up(strips.width + halo, panel)) + (halo > 0 ? panel : 0) + samples_in(64);
  return {strips, line_pitch, part_lines + 1 + window.height};
}

Reason cannot_sum_trees(const Target& target, const SumJob& job) {
  constexpr int most_side_of_trees = 1024;
  const Fold& fold = job.fold;
  const Window window = fold.around.window;
  const bool is_box =
      fold.is_flat_box() && std::min(window.width, window.height) >= Fold::fewest_taps_for_trees;
  if (!is_box && !fold.is_tree_sum())
    return {"the weights are not # or more equal ones", Fold::fewest_taps_for_trees};
  if (fold.integer_total || fold.total_type(job.in.shape.type) != fold.real)
    return {"the sum is in integers"};
  if (fold.side() > most_side_of_trees) return {"a side is longer than #", most_side_of_trees};
  if (job.in.shape.row_samples() > INT32_MAX) return {"a row has more than # samples", INT32_MAX};
  return trees_layout(target, job).does_not_fit(target, fold.real);
}

/// A strip sums the rows of its halo across too, and its rings are wide. Two passes are spared both.
Reason should_not_sum_trees(const Target& target, const SumJob& job) {
  const Window window = job.fold.around.window;
  const int tallest = profile_of(target).boxes.tallest_in_one_trip;
  if (is_line(window) || window.height <= tallest ||
      trees_layout(target, job).strips.height >= 8 * window.height)
    return {};
  return {"two passes are faster for a window of more than # rows", tallest};
}

Work tree_box_work(const Target& target, const SumJob& job) {
  const Window window = job.fold.around.window;
  ProgramSource source = box_source(job);
  source.files.insert(source.files.end(),
                      {"common/stream.cl", "box/panels.cl", "box/across.cl", "box/down.cl", "box/trees.cl"});
  source.constants.set("ACROSS", window.width > 1).set("DOWN", window.height > 1);
  source.constants.set("PART_LINES", part_lines).set("VECTORS", panel_vectors);
  source.constants.set("STREAM", may_stream(target, job.fold, job.out.shape));
  return strip_work(target, cat("box-", layout_name(job.in.shape, job.out.shape.type)), job.fold.real,
                    std::move(source));
}

void launch_tree_box(Lowering& lowering, const SumJob& job, const ScheduledProgram& program) {
  launch_box(lowering, job, program, trees_layout(lowering, job));
}

}  // namespace

Method<SumJob> tree_box_method() {
  return {.name = "tree-box",
          .devices = Devices::cpus,
          .cannot = cannot_sum_trees,
          .should_not = should_not_sum_trees,
          .work = tree_box_work,
          .emit = launch_tree_box,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
