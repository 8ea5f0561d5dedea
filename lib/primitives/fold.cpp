#include "primitives/fold.hpp"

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
      .tables = is_along_z ? fold.tables_along_z : fold.tables,
      .tables_along_z = fold.tables_along_z};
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

double largest_sum(SampleType integer, std::int64_t count) {
  return std::max(full_scale(integer), -lowest_of(integer)) * static_cast<double>(count);
}

bool holds_exactly(SampleType real, double whole_number) {
  return whole_number < (real == SampleType::f32 ? 0x1p24 : 0x1p53);
}

bool suits_trees(std::span<const double> line) {
  return line.size() >= Fold::fewest_taps_for_trees && are_all_equal(line);
}

}  // namespace

bool Fold::takes_ending() const {
  return around.window.depth == 1 &&
         (order == Order::separable ? side() <= most_compiled_side : !is_long(around.window));
}

bool Fold::always_split() const {
  if (order != Order::separable) return false;
  const auto [width, height] = around.window;
  if (std::max(width, height) > longest_run) return true;
  if (kind != Kind::sum) return false;
  const std::span all(weights);
  return suits_trees(all.first(width)) || suits_trees(all.subspan(width, height)) ||
         suits_trees(all.subspan(width + height));
}

bool Fold::is_tree_sum() const {
  return integer_total || (order != Order::separable && side() == around.area() && suits_trees(weights));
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

Fold extreme_fold(Fold::Kind kind, const Neighbourhood& around, SampleType real, const TableOwner& tables) {
  return {.kind = kind,
          .order = is_line(around.window) ? Fold::Order::chained : Fold::Order::separable,
          .around = around,
          .real = real,
          .tables = tables,
          .tables_along_z = tables};
}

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

Fold with_z_down(Fold fold) {
  fold.around = fold.around.with_z_down();
  return fold;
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
    fold_on_host(nullptr, flat, ConstView(&sample, pixel), View(&folded, pixel));
    return folded;
  });
}

}  // namespace clfilter::detail
