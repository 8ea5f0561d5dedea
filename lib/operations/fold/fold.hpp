// Weighted sums, minima and maxima of windows. cl/fold/fold.cl defines their arithmetic.
#pragma once

#include "operations/common/window.hpp"

namespace clfilter::detail {

struct Fold {
  enum class Kind { sum, minimum, maximum };
  enum class Order { chained, by_rows, separable, compensated };

  /// The longest run of taps that one running total takes accurately.
  static constexpr int longest_run = 127;

  int side() const { return std::max(around.window.width, around.window.height); }
  /// The work for a sample.
  int taps() const {
    return order == Order::separable ? around.window.width + around.window.height : around.area();
  }
  /// Whether it runs as a pass across and a pass down on every device.
  bool always_split() const { return order == Order::separable && side() > longest_run; }

  Kind kind;
  Order order;
  Neighbourhood around;
  SampleType real;
  /// Exact in `real`, as are `scale` and `offset`. If separable: the row's, then the column's.
  std::vector<double> weights{};
  double scale = 1;
  double offset = 0;
  /// It runs many times, so that a program with the weights built in pays.
  bool repeated = false;
};

/// Under `keep` it leaves the rim to the caller.
void run_fold(Session& session, const Fold& fold, const Plane& in, const Plane& out);
/// `session`, if given, is told of the progress.
void fold_reference(Session* session, const Fold& fold, ConstView in, View out);

/// What a window of nothing but `value` folds to.
double fold_of_flat_image(const Fold& fold, double value);

/// The constants and files of a fold's arithmetic, to which a schedule adds its own.
ProgramSource fold_source(const Fold& fold, const Margins& margins, bool built_in_weights, const Plane& in,
                          const Plane& out);
/// The class of work, as in "separable-7-u8".
std::string fold_work_name(const Fold& fold, const Shape& in, SampleType out);

/// Every schedule that folds have been written for.
Schedules fold_schedules();

/// The work for run_fold(), whose programs take the weights from a buffer where `built_in_weights()` says
/// not.
Work fold_work(const Session& session, const Fold& fold, const Plane& in, const Plane& out);
bool built_in_weights(const Fold& fold, const Schedule& schedule);

}  // namespace clfilter::detail
