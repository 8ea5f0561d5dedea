#include "operations/fold/fold.hpp"

#include <utility>

#include "operations/box/box.hpp"
#include "operations/chords/chords.hpp"
#include "operations/common/apron.hpp"
#include "operations/fold/both_passes.hpp"
#include "operations/fold/through_slices.hpp"
#include "operations/long_sum/long_sum.hpp"
#include "operations/long_sum/separable.hpp"

namespace clfilter::detail {
namespace {

/// The part of a separable fold that has the weights from `first` on.
Fold part_of(const Fold& fold, const Neighbourhood& around, std::size_t first, std::size_t count) {
  const bool is_along_z = around.window.depth > 1;
  const bool is_sum = fold.kind == Fold::Kind::sum;
  const std::span weights =
      is_sum ? std::span(fold.weights).subspan(first, count) : std::span<const double>();
  return {
      .kind = fold.kind,
      .order = is_sum && around.area() > Fold::longest_run ? Fold::Order::compensated : Fold::Order::chained,
      .around = around,
      .real = fold.real,
      .weights = {weights.begin(), weights.end()},
      .has_zeros = std::ranges::count(weights, 0.0) != 0,
      .tables = is_along_z ? fold.tables_along_z : fold.tables};
}

/// The first part of a fold that splits along Z. A factor that is a single 1 changes nothing, and is left
/// out.
Fold part_in_slice(const Fold& fold) {
  const Neighbourhood flat = fold.around.in_slice();
  const auto [width, height] = flat.window;
  if (height == 1 && fold.weights[width] == 1) return part_of(fold, flat, 0, width);
  if (width == 1 && fold.weights[0] == 1) return part_of(fold, flat, 1, height);
  Fold both = part_of(fold, flat, 0, width + height);
  both.order = Fold::Order::separable;
  return both;
}

/// A separable fold as one across and one down, or if it has a depth, as one in the slices and one along Z.
/// Up to Fold::longest_run that changes no bit.
std::pair<Fold, Fold> split_in_two(const Fold& fold) {
  const auto& [window, anchor, border] = fold.around;
  const bool is_deep = fold.splits_along_z();
  const Fold first = is_deep ? part_in_slice(fold) : part_of(fold, fold.around.along(0), 0, window.width);
  Fold last = is_deep ? part_of(fold, fold.around.along(2), window.width + window.height, window.depth)
                      : part_of(fold, fold.around.along(1), window.width, window.height);
  if (border.mode() == Border::zero)
    last.around.border = Border::constant(fold_of_flat_image(first, border.value()));
  last.scale = fold.scale;
  last.offset = fold.offset;
  return {first, last};
}

double largest_sum(SampleType integer, std::int64_t count) {
  return std::max(full_scale(integer), -lowest_of(integer)) * static_cast<double>(count);
}

bool holds_exactly(SampleType real, double whole_number) {
  return whole_number < (real == SampleType::f32 ? 0x1p24 : 0x1p53);
}

Fold with_z_down(Fold fold) {
  fold.around = fold.around.with_z_down();
  return fold;
}

bool suits_chords(std::span<const double> line) {
  return line.size() >= Fold::fewest_taps_for_chords && are_all_equal(line);
}

/// For a line of equal weights.
ChordFold as_chords(const Fold& fold) {
  return {fold.kind,       fold.around.window, fold.around, fold.real,
          fold.weights[0], fold.scale,         fold.offset, fold.tables};
}

void run_split(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  const auto [first, last] = split_in_two(fold);
  const SampleType type = fold.kind == Fold::Kind::sum ? fold.real : in.shape.type;
  const std::size_t height = fold.splits_along_z() ? out.shape.height : in.shape.height;
  const Plane between = session.allocate(with_type(with_size(in.shape, out.shape.width, height), type));
  run_fold(session, first, in, between);
  const SampleType total = fold.total_type(in.shape.type);
  if (total == fold.real) return run_fold(session, last, between, out);
  ChordFold in_integers = as_chords(last);
  in_integers.scale *= std::exchange(in_integers.weight, 1);
  in_integers.integer_total = total;
  run_chords(session, in_integers, between, out);
}

/// Tall enough that the rows that two strips both read matter little, and short enough to share the work out.
std::size_t strip_rows(const Session& session, const Fold& fold, const Schedule& schedule, const Shape& out) {
  const std::size_t across = divide_up(out.row_samples(), schedule.group_length());
  const std::size_t down = divide_up(2 * session.compute_units(), across * out.slices());
  const double affordable =
      session.group_budget() / (fold.taps() + 16) / static_cast<double>(schedule.group_length());
  const auto tall = static_cast<std::size_t>(
      std::clamp(affordable, 1.0, std::max(128.0, 16.0 * fold.around.window.height)));
  return round_up(divide_up(out.height, std::max(down, divide_up(out.height, tall))), schedule.rows);
}

/// A long walk is shortened until there are enough work-items to fill the device.
std::size_t walk_rows(const Session& session, const Fold& fold, const Schedule& schedule, const Shape& out) {
  const std::size_t across = divide_up(out.row_samples(), schedule.block()) * out.slices();
  const std::size_t shortest = std::max(8, fold.around.window.height);
  std::size_t rows = schedule.rows;
  while (rows / 2 >= shortest && across * divide_up(out.height, rows) < 1024 * session.compute_units())
    rows /= 2;
  return rows;
}

/// By a program for the window's size. False if there is none.
bool try_launch(Session& session, const Fold& fold, const Chain& chain,
                const std::optional<SkippingMissing>& skipping, const Plane& in, const Plane& out) {
  const Work work = fold_work(session, fold, chain, skipping.has_value(), in, out);
  const std::optional<ScheduledProgram> program =
      fold.order == Fold::Order::separable || skipping ? session.try_choose(work) : session.choose(work);
  if (!program) return false;

  Schedule schedule = program->schedule;
  if (schedule.method == Method::direct)
    session.require_loop_rounds(1.1 * static_cast<double>(fold.around.area()) +
                                4.0 * fold.around.window.height * fold.around.window.depth);
  if (schedule.method == Method::walk)
    schedule.rows = static_cast<int>(walk_rows(session, fold, schedule, out.shape));
  if (schedule.method == Method::strip)
    schedule.rows = static_cast<int>(strip_rows(session, fold, schedule, out.shape));

  std::optional<Apron> apron;
  if (schedule.method == Method::walk)
    apron.emplace(session, fold.real, fold.around, schedule, in, out.shape);
  Arguments arguments = apron ? apron->input() : bordered_input(fold.real, in, fold.around.border);
  const auto weights = add_weights(arguments.plane(out), session, fold, schedule);
  chain.add_arguments(arguments, in);
  if (schedule.method == Method::walk || schedule.method == Method::strip) arguments.int32(schedule.rows);
  if (schedule.method == Method::walk)
    arguments.real(skipping ? skipping->marker : 0).real(skipping ? skipping->whole : 0);
  const Grid grid = Grid::over(
      out, schedule,
      schedule.method == Method::direct ? 8.0 * static_cast<double>(fold.around.area()) : fold.taps());
  session.launch(*program, grid, std::move(arguments));
  return true;
}

}  // namespace

bool Fold::takes_formulas() const {
  return around.window.depth == 1 &&
         (order == Order::separable ? side() <= most_compiled_side : !is_long(around.window));
}

bool Fold::always_split() const {
  if (order != Order::separable) return false;
  const auto [width, height] = around.window;
  if (std::max(width, height) > longest_run) return true;
  if (kind != Kind::sum) return false;
  const std::span all(weights);
  return suits_chords(all.first(width)) || suits_chords(all.subspan(width, height)) ||
         suits_chords(all.subspan(width + height));
}

bool Fold::is_line_of_chords() const {
  return order != Order::separable && side() == around.area() && suits_chords(weights);
}

bool Fold::is_flat_box() const {
  return kind == Kind::sum && order == Order::separable && around.window.depth == 1 &&
         are_all_equal(std::span(weights).first(around.window.width)) &&
         are_all_equal(std::span(weights).subspan(around.window.width));
}

bool Fold::is_exact_box(SampleType in) const {
  const auto is_power_of_two = [](double weight) {
    return std::abs(std::ilogb(weight)) < 48 && std::abs(weight) == std::ldexp(1, std::ilogb(weight));
  };
  if (!is_flat_box() || !is_integer(in) || !is_power_of_two(weights.front()) ||
      !is_power_of_two(weights.back()))
    return false;
  const double largest = largest_sum(in, around.area());
  if (largest >= (in == SampleType::u16 ? 0x1p32 : 0x1p31)) return false;
  // A row's sum is always in `real`, and must be a whole number there if it goes on as an integer.
  return holds_exactly(real, largest) ||
         (weights.front() == 1 && holds_exactly(real, largest_sum(in, around.window.width)));
}

SampleType Fold::total_type(SampleType in) const {
  if (!is_exact_box(in) || holds_exactly(real, largest_sum(in, around.area()))) return real;
  return in == SampleType::u16 ? SampleType::u32 : SampleType::i32;
}

Fold extreme_fold(Fold::Kind kind, const Neighbourhood& around, SampleType real) {
  return {kind, is_line(around.window) ? Fold::Order::chained : Fold::Order::separable, around, real};
}

double fold_of_flat_image(const Fold& fold, double value) {
  if (fold.kind != Fold::Kind::sum) return value;
  if (fold.order == Fold::Order::separable) {
    const auto [first, last] = split_in_two(fold);
    return fold_of_flat_image(last, fold_of_flat_image(first, value));
  }
  Fold flat = is_best_with_z_down(fold.around.window) ? with_z_down(fold) : fold;
  flat.around.border = Border::constant(value);
  return visit_real(fold.real, [&]<class Real>(Real) -> double {
    auto sample = static_cast<Real>(value);
    const Shape pixel{1, 1, 1, fold.real};
    Real folded = 0;
    if (flat.is_line_of_chords()) {
      chords_reference(nullptr, as_chords(flat), ConstView(&sample, pixel), View(&folded, pixel));
    } else {
      fold_reference(nullptr, flat, ConstView(&sample, pixel), View(&folded, pixel));
    }
    return folded;
  });
}

void run_fold(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (fold.order != Fold::Order::separable && is_best_with_z_down(fold.around.window))
    return run_fold(session, with_z_down(fold), in.with_z_down(), out.with_z_down());
  if (try_box(session, fold, in, out) || try_long_separable(session, fold, in, out) ||
      try_both_passes(session, fold, in, out) || try_through_slices(session, fold, in, out))
    return;
  if (fold.splits_along_z()) return run_split(session, fold, in, out);
  const std::size_t between_bytes = out.shape.row_samples() * all_rows(in.shape) * size_of(fold.real);
  if (fold.always_split() || (fold.is_best_split() && session.can_spare(between_bytes)))
    return run_split(session, fold, in, out);
  if (fold.is_line_of_chords()) return run_chords(session, as_chords(fold), in, out);
  if (session.on_reference()) return fold_reference(&session, fold, host_view(in), host_view(out));
  const bool is_long = fold.kind == Fold::Kind::sum && fold.order != Fold::Order::separable &&
                       Fold::is_long(fold.around.window);
  if (is_long && !session.is_forced_to(Method::direct) && try_long_sum(session, fold, in, out)) return;
  if (!try_launch(session, fold, {}, {}, in, out)) run_split(session, fold, in, out);
}

void run_fold(Session& session, const Fold& fold, const Chain& chain, const Plane& in, const Plane& out) {
  if (chain.formulas.empty()) return run_fold(session, fold, in, out);
  if (fold.takes_formulas() && !session.on_reference() && try_launch(session, fold, chain, {}, in, out))
    return;
  const Plane folded = session.allocate(with_type(out.shape, fold.real));
  run_fold(session, fold, in, folded);
  run_chain(session, fold.real, chain, folded, out);
}

bool try_skipping_missing(Session& session, const Fold& fold, const SkippingMissing& skipping,
                          const Chain& chain, const Plane& in, const Plane& out) {
  return fold.takes_formulas() && !session.on_reference() && !session.uses_vectors() &&
         try_launch(session, fold, chain, skipping, in, out);
}

}  // namespace clfilter::detail
