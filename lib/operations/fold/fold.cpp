#include "operations/fold/fold.hpp"

#include "operations/common/apron.hpp"

namespace clfilter::detail {
namespace {

/// A separable fold as one across and one down. Up to Fold::longest_run that changes no bit.
std::pair<Fold, Fold> split_in_two(const Fold& fold) {
  const auto& [window, anchor, border] = fold.around;
  const bool sum = fold.kind == Fold::Kind::sum;
  const auto order = [&](int taps) {
    return sum && taps > Fold::longest_run ? Fold::Order::compensated : Fold::Order::chained;
  };
  const auto middle = fold.weights.begin() + (sum ? window.width : 0);

  const Fold across{fold.kind,
                    order(window.width),
                    {{window.width, 1}, {anchor.x, 0}, border},
                    fold.real,
                    {fold.weights.begin(), middle}};
  const Border beyond =
      border.mode() == Border::zero ? Border::constant(fold_of_flat_image(across, border.value())) : border;
  const Fold down{fold.kind,  order(window.height),         {{1, window.height}, {0, anchor.y}, beyond},
                  fold.real,  {middle, fold.weights.end()}, fold.scale,
                  fold.offset};
  return {across, down};
}

void run_split(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  const auto [across, down] = split_in_two(fold);
  const SampleType type = fold.kind == Fold::Kind::sum ? fold.real : in.shape.type;
  const Plane between = session.allocate({out.shape.width, in.shape.height, in.shape.channels, type});
  run_fold(session, across, in, between);
  run_fold(session, down, between, out);
}

/// Tall enough that the rows that two strips both read matter little, and short enough to share the work out.
std::size_t strip_rows(const Session& session, const Fold& fold, const Schedule& schedule, const Shape& out) {
  const std::size_t across = divide_up(out.row_samples(), schedule.group_length());
  const std::size_t down = divide_up(2 * std::max<std::size_t>(session.device().compute_units, 1), across);
  const double affordable =
      session.group_budget() / (fold.taps() + 16) / static_cast<double>(schedule.group_length());
  const auto tall = static_cast<std::size_t>(
      std::clamp(affordable, 1.0, std::max(128.0, 16.0 * fold.around.window.height)));
  return round_up(divide_up(out.height, std::max(down, divide_up(out.height, tall))), schedule.rows);
}

/// A long walk is shortened until there are enough work-items to fill the device.
std::size_t walk_rows(const Session& session, const Fold& fold, const Schedule& schedule, const Shape& out) {
  const std::size_t across = divide_up(out.row_samples(), schedule.block());
  const std::size_t shortest = std::max(8, fold.around.window.height);
  std::size_t rows = schedule.rows;
  while (rows / 2 >= shortest && across * divide_up(out.height, rows) < 1024 * session.device().compute_units)
    rows /= 2;
  return rows;
}

}  // namespace

double fold_of_flat_image(const Fold& fold, double value) {
  if (fold.kind != Fold::Kind::sum) return value;
  if (fold.order == Fold::Order::separable) {
    const auto [across, down] = split_in_two(fold);
    return fold_of_flat_image(down, fold_of_flat_image(across, value));
  }
  Fold clamped = fold;
  clamped.around.border = Border::clamp;
  return visit_real(fold.real, [&]<class Real>(Real) -> double {
    auto sample = static_cast<Real>(value);
    const Shape pixel{1, 1, 1, fold.real};
    Real folded = 0;
    fold_reference(nullptr, clamped, ConstView(&sample, pixel), View(&folded, pixel));
    return folded;
  });
}

void run_fold(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (fold.always_split()) return run_split(session, fold, in, out);
  if (session.on_reference()) return fold_reference(&session, fold, host_view(in), host_view(out));
  const Work work = fold_work(session, fold, in, out);
  const std::optional<ScheduledProgram> program =
      fold.order == Fold::Order::separable ? session.try_choose(work) : session.choose(work);
  if (!program) return run_split(session, fold, in, out);

  Schedule schedule = program->schedule;
  if (schedule.method == Method::walk)
    schedule.rows = static_cast<int>(walk_rows(session, fold, schedule, out.shape));
  if (schedule.method == Method::strip)
    schedule.rows = static_cast<int>(strip_rows(session, fold, schedule, out.shape));
  const bool from_buffer = fold.kind == Fold::Kind::sum && !built_in_weights(fold, schedule);
  const auto weights = from_buffer ? session.upload(fold.weights, fold.real) : nullptr;
  std::optional<Apron> apron;
  if (schedule.method == Method::walk)
    apron.emplace(session, fold.real, fold.around, schedule, in, out.shape);
  Arguments arguments = apron ? apron->input() : bordered_input(fold.real, in, fold.around.border);
  arguments.plane(out).buffer(weights).real(fold.scale).real(fold.offset);
  if (schedule.method == Method::walk || schedule.method == Method::strip) arguments.int32(schedule.rows);

  const Grid grid =
      Grid::over(out, schedule, schedule.method == Method::direct ? 8.0 * fold.around.area() : fold.taps());
  session.launch(*program, grid, std::move(arguments));
}

}  // namespace clfilter::detail
