#pragma once

#include "graph/graph.hpp"

namespace clfilter::detail {

/// Notices when weights that do not sum to 1 have driven much of an integer image to an end of its range.
class ClipWatch {
 public:
  static bool is_worth_it(const Graph& plan) {
    return plan.suspect_weight_sum && is_integer(plan.output().type);
  }

  explicit ClipWatch(const Graph& plan)
      : sum_(plan.suspect_weight_sum.value_or(1)), counts_all_(plan.raises_peaks) {}

  /// Each takes a whole image, or its rows as they pass.
  void see_input(ConstView rows) { count(rows, before_); }
  void see_output(ConstView rows) { count(rows, after_); }
  std::optional<Message> warning() const;

 private:
  struct Count {
    double share() const { return seen > 0 ? at_end / seen : 0; }

    double seen = 0, at_end = 0;
  };

  void count(ConstView image, Count& tally) const;

  double sum_;  ///< It is infinite for arithmetic without weights.
  bool counts_all_;
  Count before_, after_;
};

}  // namespace clfilter::detail
