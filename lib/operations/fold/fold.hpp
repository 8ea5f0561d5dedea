// Weighted sums, minima and maxima of windows. cl/fold/fold.cl defines their arithmetic.
#pragma once

#include "operations/common/window.hpp"

#include "operations/pointwise/chain.hpp"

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

  /// A line of so many equal weights is summed by chords.
  static constexpr int fewest_taps_for_chords = 16;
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
  /// for its size. A device may have one for both passes (both_passes.hpp, long_sum/separable.hpp).
  bool is_best_split() const { return order == Order::separable && side() > most_compiled_side; }

  /// Whether it is a long row or column of equal weights. That is summed by chords on every device, whatever
  /// its `order` says.
  bool is_line_of_chords() const;
  /// Whether it is a separable sum within a slice, with equal weights along each axis.
  bool is_flat_box() const;
  /// And whether none of its products and sums is rounded before the total is, so that any order will do.
  bool is_exact_box(SampleType in) const;
  /// The type of the totals down: `real`, or for an exact box whose total that cannot hold, u32 or i32.
  SampleType total_type(SampleType in) const;

  /// Whether it has a program for its size on every device, whose launch formulas can then join.
  bool takes_formulas() const;

  Kind kind;
  Order order;
  Neighbourhood around;
  SampleType real;
  /// Exact in `real`, as are `scale` and `offset`. If separable: the row's, the column's, and any along Z.
  std::vector<double> weights{};
  double scale = 1;
  double offset = 0;
  bool has_zeros = false;  ///< Whether any weight may be 0.
  /// It runs many times, so that a program that knows which weights are 0 pays.
  bool repeated = false;
  /// Its zeros are the same for all weights of its size, so that such a program pays too.
  bool has_fixed_zeros = false;
  TableOwner tables = new_table_owner();
  TableOwner tables_along_z =
      new_table_owner();  ///< That part runs as a column, and would be taken for the other.
};

/// And not 0.
inline bool are_all_equal(std::span<const double> weights) {
  return weights[0] != 0 && std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
}

/// The minimum or the maximum of a flat rectangle.
Fold extreme_fold(Fold::Kind kind, const Neighbourhood& around, SampleType real);

/// Under `keep` it leaves the rim to the caller.
void run_fold(Session& session, const Fold& fold, const Plane& in, const Plane& out);
/// Likewise, with formulas applied to the result. It may take a plane of `real` more.
void run_fold(Session& session, const Fold& fold, const Chain& chain, const Plane& in, const Plane& out);

/// How a sum without an offset is rescaled over the samples that are there.
struct SkippingMissing {
  double marker;  ///< The value of a missing sample, beside NaN.
  double whole;   ///< The sum of a window of ones.
};
/// Does that, and applies the formulas, in one launch. False if the device has no schedule for it.
bool try_skipping_missing(Session& session, const Fold& fold, const SkippingMissing& skipping,
                          const Chain& chain, const Plane& in, const Plane& out);
/// For any fold but one that splits along Z. `session`, if given, is told of the progress.
void fold_reference(Session* session, const Fold& fold, ConstView in, View out);

/// What a window of nothing but `value` folds to.
double fold_of_flat_image(const Fold& fold, double value);

/// The constants and files of a fold's arithmetic, to which a schedule adds its own.
ProgramSource fold_source(const Session& session, const Fold& fold, const Schedule& schedule,
                          const Margins& margins, const Plane& in, const Plane& out);
/// STREAM of cl/common/stream.cl.
inline bool may_stream(const Session& session, const Fold& fold, const Shape& out) {
  return session.traits().streams && out.type == fold.real;
}
/// The fold's weights on the device.
std::shared_ptr<Buffer> weights_table(Session& session, const Fold& fold);
/// Adds the arguments that follow the output in such a program: the weights, the scale and the offset.
/// What it gives must be kept until the launch.
std::shared_ptr<Buffer> add_weights(Arguments& arguments, Session& session, const Fold& fold,
                                    const Schedule& schedule);
/// The class of work, as in "separable-7-u8".
std::string fold_work_name(const Fold& fold, const Shape& in, SampleType out);

/// Every schedule that folds have been written for.
Schedules fold_schedules();

/// The work for a program that is built for the window's size.
Work fold_work(const Session& session, const Fold& fold, const Chain& chain, bool skips_missing,
               const Plane& in, const Plane& out);

}  // namespace clfilter::detail
