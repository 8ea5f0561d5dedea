// The lowest and the highest sample of an image.
#pragma once

#include <clfilter/error.hpp>

#include <bit>

#include "graph/filter.hpp"

namespace clfilter::detail {

/// Of the finite samples. Without any, `low` is above `high`.
struct Extent {
  static Extent of(const Measurement& measurement) {
    if (measurement.size() != 2) throw InvalidArgument("the measurement is not one that this pass has given");
    return {std::bit_cast<double>(measurement[0]), std::bit_cast<double>(measurement[1])};
  }
  Measurement measurement() const {
    return {std::bit_cast<std::uint64_t>(low), std::bit_cast<std::uint64_t>(high)};
  }
  void include(const Extent& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }

  double low = INFINITY;
  double high = -INFINITY;
};

Extent extent_on_host(ConstView image);

}  // namespace clfilter::detail
