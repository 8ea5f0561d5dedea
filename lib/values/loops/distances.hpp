// The search for near sites, and distances from their costs (cl/distance/).
#pragma once

#include "values/loops/vectors.hpp"
#include "values/object_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

[[gnu::flatten]] inline bool search_nearby(const std::uint32_t* costs, std::ptrdiff_t step,
                                           std::uint32_t weight, std::uint32_t reach, std::uint32_t* results,
                                           std::size_t count) {
  using Costs = Vector<std::uint32_t>;
  constexpr std::uint32_t steps_at_once = 2;
  const auto lesser = [](Costs a, Costs b) { return a < b ? a : b; };
  for (std::size_t x = 0; x < count; x += lane_count<std::uint32_t>) {
    Costs best = load(costs + x);
    for (std::uint32_t steps = 1; is_any_set(best > weight * steps * steps);) {
      if (steps + steps_at_once > reach + 1) return false;
      for (const std::uint32_t end = steps + steps_at_once; steps < end; ++steps)
        best = lesser(best, lesser(load(costs + x - step * steps), load(costs + x + step * steps)) +
                                weight * steps * steps);
    }
    store(results + x, best);
  }
  return true;
}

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
