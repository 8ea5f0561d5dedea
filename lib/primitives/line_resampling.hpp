// Resampling along one axis: each result is a weighted sum of neighbouring samples, under weights of its own.
//
// With s the sample under the heaviest weight, or 0 if that is not finite, a result is s + sum(w * (sample -
// s)), where the sum is a chain of fused multiply-adds. So a flat area keeps its value exactly. The result of
// a single tap is its sample.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

struct LineResampling {
  /// The samples of one result. Without weights, it is the constant.
  struct Taps {
    Index first = 0;
    std::vector<double> weights{};
  };

  /// `taps_of(k, taps)` fills in at most `most` weights for result k, which sum to 1.
  LineResampling(std::size_t along, std::size_t from_size, std::size_t to_size, Border::Mode beyond,
                 double constant, std::size_t most, const std::function<void(std::size_t, Taps&)>& taps_of);

  /// The samples that some results depend on. There is at least one.
  Region::Interval needs(const Region::Interval& results) const;
  /// Whether it was made with one tap at most, so that each result is one of the samples, or the constant.
  bool picks() const { return most_taps == 1; }

  std::size_t axis, size;  ///< The second is the input's.
  Border::Mode border;     ///< What the taps beyond the line see.
  double outside;          ///< The constant of the border, and of a result without taps.
  std::size_t most_taps;
  std::vector<LineTaps> taps;
  std::vector<double> weights;  ///< `most_taps` for each result.
  /// Whether needs() moves on as the results do.
  bool is_in_order = true;
  TableOwner tables = new_table_owner();

 private:
  std::vector<std::array<std::int32_t, 2>> reach_;  ///< The lowest and the highest sample of each result.
};

struct LineJob {
  const LineResampling& line;
  SampleType real;
  const Plane& in;
  const Plane& out;
  Index held_first, wanted_first;  ///< Where the two planes start along the axis.
};

/// Along X, or down the columns. A job along X can take its rows from one along Y, which has the same planes.
void resample_line_on_host(Host& host, const LineJob& job, const LineJob* down_first = nullptr);

}  // namespace clfilter::detail
