// Where runs begin and end: neighbours in a row that have one value, which is neither 0 nor NaN.
#pragma once

#include <functional>

#include "values/samples.hpp"

namespace clfilter::detail {

/// A sample that is the first of its run, the last, or both. A run may be reported as several shorter ones.
struct RunEnd {
  std::size_t x, y, z, frame;
  int channel;
  double value;
  bool is_first, is_last;
};

/// It is called in no particular order.
using RunEndVisitor = std::function<void(const RunEnd&)>;

void find_run_ends_on_host(ConstView image, const RunEndVisitor& visit);

}  // namespace clfilter::detail
