// A fold combines the samples of a rectangular window in a fixed order: into a weighted sum, a minimum or a
// maximum. cl/fold/fold.cl defines the arithmetic of each order, and tree_sum.hpp that of equal weights.
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

struct Fold {
  enum class Kind { sum, minimum, maximum };
  enum class Order { chained, by_rows, separable, compensated };

  /// The longest run of taps that one running total takes accurately.
  static constexpr int longest_run = 127;
  /// The columns of a panel, in the compensated order.
  static constexpr int panel = 128;
  /// A window up to this side may have a program for its size, and live in registers. All larger ones share a
  /// few programs.
  static constexpr int most_compiled_side = 15;
  /// Likewise for a dense sum of several rows and columns, which gains more from a program of its own.
  static constexpr int most_compiled_dense_side = 31;

  /// A line of so many equal weights is summed as trees.
  static constexpr int fewest_taps_for_trees = 16;
  /// most_compiled_side for a dense sum with a depth.
  static constexpr int most_compiled_deep_side = 11;

  /// Whether a sum that is not separable takes the shared program.
  static bool is_long(Window window) {
    const bool is_deep = window.depth > 1 && !is_best_with_z_down(window);
    return longest_side(window) > (is_deep           ? most_compiled_deep_side
                                   : is_line(window) ? most_compiled_side
                                                     : most_compiled_dense_side);
  }

  int side() const { return longest_side(around.window); }
  /// The work for a sample.
  int taps() const {
    const Window window = around.window;
    return order == Order::separable ? window.width + window.height + (window.depth > 1 ? window.depth : 0)
                                     : static_cast<int>(around.area());
  }
  /// Whether it may run within the slices and then along Z, through a plane in between.
  bool splits_along_z() const { return order == Order::separable && around.window.depth > 1; }
  /// Whether its arithmetic is that of a pass along each axis, on every device.
  bool always_split() const;
  /// Whether it runs so wherever there is room for the plane in between, because those passes need no program
  /// for its size. A CPU has one for both passes.
  bool is_best_split() const { return order == Order::separable && side() > most_compiled_side; }

  /// Whether it is a long row or column of equal weights. That is summed as trees on every device, whatever
  /// its `order` says.
  bool is_tree_sum() const;
  /// Whether it is a separable sum within a slice, with equal weights along each axis.
  bool is_flat_box() const;
  /// And whether none of its products and sums is rounded before the total is, so that any order will do.
  bool is_exact_box(SampleType in) const;
  /// The type of the totals down: `real`, or for an exact box whose total that cannot hold, u32 or i32.
  SampleType total_type(SampleType in) const;

  /// Whether it has a program for its size on every device, whose launch an expression can then join.
  bool takes_ending() const;

  Kind kind;
  Order order;
  Neighbourhood around;
  SampleType real;
  /// Exact in `real`, as are `scale` and `offset`. If separable: the row's, the column's, and any along Z.
  /// A minimum or a maximum may have them too, as heights that it adds to the samples.
  std::vector<double> weights{};
  double scale = 1;
  double offset = 0;
  bool has_zeros = false;  ///< Whether any weight may be 0.
  /// It runs many times, so that a program that knows which weights are 0 pays.
  bool repeated = false;
  /// Its zeros are the same for all weights of its size, so that such a program pays too.
  bool has_fixed_zeros = false;
  TableOwner tables = new_table_owner();
  /// The part along Z runs as a column, and its tables would be taken for those of the part along Y.
  TableOwner tables_along_z = new_table_owner();
  /// With u32 or i32 it is a line of ones, whose samples are whole numbers and are summed in that type.
  std::optional<SampleType> integer_total{};
};

/// And not 0.
inline bool are_all_equal(std::span<const double> weights) {
  return weights[0] != 0 && std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
}

/// The minimum or the maximum of a flat rectangle.
Fold extreme_fold(Fold::Kind kind, const Neighbourhood& around, SampleType real, const TableOwner& tables);

/// A separable fold as one across and one down, or if it has a depth, as one in the slices and one along Z.
/// Up to Fold::longest_run that changes no bit.
std::pair<Fold, Fold> split_in_two(const Fold& fold);
/// Whether it is computed on planes that are Plane::with_z_down(), as the fold that with_z_down() gives.
inline bool turns_z_down(const Fold& fold) {
  return fold.order != Fold::Order::separable && is_best_with_z_down(fold.around.window);
}
Fold with_z_down(Fold fold);

/// What a window of nothing but `value` folds to.
double fold_of_flat_image(const Fold& fold, double value);

/// For any sum that need not be split or turned. `host` may be null.
void fold_on_host(Host* host, const Fold& fold, ConstView in, View out);

}  // namespace clfilter::detail
