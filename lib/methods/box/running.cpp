// For CPUs: a box of integers by running sums, whose cost does not depend on its size (cl/box/running.cl).

#include "methods/box/box.hpp"

namespace clfilter::detail {
namespace {

BoxLayout running_layout(const Target& target, const SumJob& job) {
  constexpr int unit = 64;  // Four of the widest vectors.
  const Window window = job.fold.around.window;
  const Shape& out = job.out.shape;
  const int halo = (window.width - 1) * out.channels;
  const int whole_rows = static_cast<int>(round_up(out.row_samples(), unit));
  const CpuStrips strips(target, {out.row_samples(), out.height, out.slices()}, {halo + 1, window.height},
                         whole_rows, whole_rows);
  // The program reads and writes a little beyond both ends of a line.
  return {strips, static_cast<int>(round_up(strips.width + halo, unit)) + 3 * unit, 3};
}

Reason cannot_run_box(const Target& target, const SumJob& job) {
  // The running sums of a row stay in the second cache.
  constexpr std::size_t longest_row = 1 << 15;
  if (!job.fold.is_exact_box(job.in.shape.type)) return {"the sum is not an exact box of integers"};
  if (job.in.shape.row_samples() > longest_row) return {"a row has more than # samples", longest_row};
  return running_layout(target, job).does_not_fit(target, job.fold.real);
}

Reason should_not_run_box(const Target& target, const SumJob& job) {
  const int fewest = profile_of(target).boxes.fewest_running_taps;
  return job.fold.taps() >= fewest ? Reason{} : Reason{"the two sides have fewer than # taps", fewest};
}

Work running_box_work(const Target& target, const SumJob& job) {
  ProgramSource source = box_source(job);
  source.files.push_back("box/running.cl");
  return strip_work(target, cat("running-box-", layout_name(job.in.shape, job.out.shape.type)), job.fold.real,
                    std::move(source));
}

void launch_running_box(Lowering& lowering, const SumJob& job, const ScheduledProgram& program) {
  launch_box(lowering, job, program, running_layout(lowering, job));
}

}  // namespace

Method<SumJob> running_box_method() {
  return {.name = "running-box",
          .devices = Devices::cpus,
          .cannot = cannot_run_box,
          .should_not = should_not_run_box,
          .work = running_box_work,
          .emit = launch_running_box,
          .yields_to_schedules = true};
}

}  // namespace clfilter::detail
