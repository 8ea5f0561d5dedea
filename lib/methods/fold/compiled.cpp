// The methods whose program is built for the window's size.

#include "methods/common/apron.hpp"
#include "methods/fold/compiled_work.hpp"
#include "methods/pointwise/expression.hpp"

namespace clfilter::detail {
namespace {

/// Tall enough that the rows that two strips both read matter little, and short enough to share the work out.
std::size_t strip_rows(const Target& target, const Fold& fold, const Schedule& schedule, const Shape& out) {
  const std::size_t across = divide_up(out.row_samples(), schedule.group_length());
  const std::size_t down = divide_up(2 * target.compute_units(), across * out.slices());
  const double affordable =
      target.group_budget() / (fold.taps() + 16) / static_cast<double>(schedule.group_length());
  const auto tall = static_cast<std::size_t>(
      std::clamp(affordable, 1.0, std::max(128.0, 16.0 * fold.around.window.height)));
  return round_up(divide_up(out.height, std::max(down, divide_up(out.height, tall))), schedule.rows);
}

/// A long walk is shortened until there are enough work-items to fill the device.
std::size_t walk_rows(const Target& target, const Fold& fold, const Schedule& schedule, const Shape& out) {
  const std::size_t across = divide_up(out.row_samples(), schedule.block()) * out.slices();
  const std::size_t shortest = std::max(8, fold.around.window.height);
  std::size_t rows = schedule.rows;
  while (rows / 2 >= shortest && across * divide_up(out.height, rows) < 1024 * target.compute_units())
    rows /= 2;
  return rows;
}

/// `marker` and `whole` are those of a PresentSumJob.
void launch_compiled(Lowering& lowering, const SumJob& job, const ScheduledProgram& program,
                     double marker = 0, double whole = 0) {
  const Fold& fold = job.fold;
  Schedule schedule = program.schedule;
  const Pattern pattern = schedule.pattern;
  const auto area = static_cast<double>(fold.around.area());
  if (pattern == Pattern::direct)
    lowering.require_loop_rounds(1.1 * area + 4.0 * fold.around.window.height * fold.around.window.depth);
  if (pattern == Pattern::strip)
    schedule.rows = static_cast<int>(strip_rows(lowering, fold, schedule, job.out.shape));
  std::optional<Apron> apron;
  if (pattern == Pattern::walk) {
    schedule.rows = static_cast<int>(walk_rows(lowering, fold, schedule, job.out.shape));
    apron.emplace(lowering, fold.real, fold.around, schedule, job.in, job.out.shape);
  }
  Arguments arguments = apron ? apron->input() : bordered_input(fold.real, job.in, fold.around.border);
  const auto weights = add_weights(arguments.plane(job.out), lowering, fold, schedule);
  add_ending_arguments(arguments, job.ending, job.in);
  if (pattern == Pattern::walk || pattern == Pattern::strip) arguments.int32(schedule.rows);
  if (pattern == Pattern::walk) arguments.real(marker).real(whole);
  lowering.launch(program, Grid::over(job.out, schedule, pattern == Pattern::direct ? 8 * area : fold.taps()),
                  std::move(arguments));
}

Reason cannot_compile_sum(const Target&, const SumJob& job) {
  const Fold& fold = job.fold;
  if (job.fft != nullptr) return {"the sum is by FFT"};
  if (fold.splits_along_z() || fold.always_split()) return {"the sum needs a pass along each axis"};
  if (fold.is_tree_sum()) return {"equal weights are summed as trees"};
  if (job.ending != nullptr && !fold.takes_ending()) return {"an expression joins only small flat windows"};
  return {};
}

Reason cannot_compile_extreme(const Target&, const ExtremeJob& job) {
  if (!job.extreme.is_flat_rectangle()) return {"the footprint is no flat rectangle"};
  return is_wide_integer(job.in.shape.type) ? Reason{"32-bit integers would need f64"} : Reason{};
}

Reason should_not_compile_extreme(const Target&, const ExtremeJob& job) {
  if (job.fold.side() <= Fold::most_compiled_side) return {};
  return {"a side is longer than #", Fold::most_compiled_side};
}

Reason cannot_premultiply(const Target& target, const AlphaSumJob& job) {
  const Fold& fold = job.sum.fold;
  if (job.before.action != AlphaWork::Action::premultiply) return {"the colours are not weighted by alpha"};
  if (job.channels != 2 && job.channels != 4) return {"the image has neither 2 nor 4 channels"};
  if (fold.around.border.value() != 0 || job.after.c != 0)
    return {"the border has a constant, or the sum an offset"};
  if (const Reason reason = cannot_compile_sum(target, job.sum)) return reason;
  return fold.takes_ending() ? Reason{} : Reason{"the window is not small and flat"};
}

}  // namespace

/// A walk weights each line by its alpha as it reads it, and divides again as it writes.
Method<AlphaSumJob> premultiplying_method() {
  return {
      .name = "premultiplying",
      .devices = Devices::gpus,
      .cannot = cannot_premultiply,
      .work = [](const Target& target,
                 const AlphaSumJob& job) { return compiled_work(target, job.sum, FoldExtra::premultiplies); },
      .emit =
          [](Lowering& lowering, const AlphaSumJob& job, const ScheduledProgram& program) {
            launch_compiled(lowering, job.sum, program, job.after.a, job.after.b);
          }};
}

Method<SumJob> compiled_sum_method() {
  return {.name = "compiled",
          .devices = Devices::with_programs,
          .cannot = cannot_compile_sum,
          .work = [](const Target& target, const SumJob& job) { return compiled_work(target, job); },
          .emit = [](Lowering& lowering, const SumJob& job,
                     const ScheduledProgram& program) { launch_compiled(lowering, job, program); }};
}

Method<HeightsJob> compiled_heights_method() {
  return {.name = "compiled",
          .devices = Devices::with_programs,
          .work =
              [](const Target& target, const HeightsJob& job) {
                return compiled_work(target, {job.fold, job.in, job.out});
              },
          .emit =
              [](Lowering& lowering, const HeightsJob& job, const ScheduledProgram& program) {
                launch_compiled(lowering, {job.fold, job.in, job.out}, program);
              }};
}

Method<ExtremeJob> compiled_extreme_method() {
  return {.name = "compiled",
          .devices = Devices::with_programs,
          .cannot = cannot_compile_extreme,
          .should_not = should_not_compile_extreme,
          .work =
              [](const Target& target, const ExtremeJob& job) {
                return compiled_work(target, {job.fold, job.in, job.out, job.ending});
              },
          .emit =
              [](Lowering& lowering, const ExtremeJob& job, const ScheduledProgram& program) {
                launch_compiled(lowering, {job.fold, job.in, job.out, job.ending}, program);
              }};
}

/// On a CPU, the methods that take no expression are faster.
Method<ExtremeJob> joined_extreme_method() {
  Method<ExtremeJob> method = compiled_extreme_method();
  method.devices = Devices::gpus;
  return method;
}

/// A walk sums the samples that are there and their weights side by side.
Method<PresentSumJob> skipping_method() {
  return {.name = "skipping",
          .devices = Devices::gpus,
          .cannot =
              [](const Target& target, const PresentSumJob& job) {
                const Reason reason = cannot_compile_sum(target, job.sum);
                return reason || job.sum.fold.takes_ending() ? reason
                                                             : Reason{"the window is not small and flat"};
              },
          .work =
              [](const Target& target, const PresentSumJob& job) {
                return compiled_work(target, job.sum, FoldExtra::skips_missing);
              },
          .emit =
              [](Lowering& lowering, const PresentSumJob& job, const ScheduledProgram& program) {
                launch_compiled(lowering, job.sum, program, job.marker, job.whole);
              }};
}

}  // namespace clfilter::detail
