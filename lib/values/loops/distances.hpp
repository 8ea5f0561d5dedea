// Distances from their costs, as in cl/distance/finish.cl.
#pragma once

#include "values/loops/vectors.hpp"
#include "values/object_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

template <class Real>
[[gnu::flatten]] void distances_of(const std::uint64_t* costs, bool are_squares, Real unit, Real* results,
                                   std::size_t count) {
  for (std::size_t x = 0; x < count; ++x) convert_cost(costs[x], results + x);
  for (std::size_t x = 0; x < count; x += lane_count<Real>) {
    const Vector<Real> cost = load(results + x);
    store(results + x, (are_squares ? nearest_root(cost) : cost) * unit);
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
