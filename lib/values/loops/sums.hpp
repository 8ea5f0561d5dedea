// Weighted sums, and plain ones.
#pragma once

#include "values/loops/vectors.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// Several chains run side by side, so that none waits for its last multiply-add.
template <std::size_t chains, class Real>
[[gnu::always_inline]] inline void sum_block(const Real* first, std::span<const WeightedTap<Real>> taps,
                                             Real* totals, bool adds) {
  std::array<Vector<Real>, chains> sums{};
  for (const WeightedTap<Real>& tap : taps) {
    const auto weight = in_all_lanes<Vector<Real>>(tap.weight);
    const Real* cells = first + tap.offset;
    unrolled<chains>(
        [&](std::size_t k) { sums[k] = fma(weight, load(cells + k * lane_count<Real>), sums[k]); });
  }
  unrolled<chains>([&](std::size_t k) {
    Real* at = totals + k * lane_count<Real>;
    store(at, adds ? load(at) + sums[k] : sums[k]);
  });
}

template <class Real>
[[gnu::flatten]] void sum_taps(const Real* first, std::span<const WeightedTap<Real>> taps, Real* totals,
                               std::size_t count, bool adds) {
  constexpr std::size_t lanes = lane_count<Real>;
  std::size_t x = 0;
  for (; x + 4 * lanes < count; x += 8 * lanes) sum_block<8>(first + x, taps, totals + x, adds);
  for (; x < count; x += 2 * lanes) sum_block<2>(first + x, taps, totals + x, adds);
}

template <class Real>
[[gnu::flatten]] void extreme_sum(const Real* first, std::span<const WeightedTap<Real>> taps, Real* results,
                                  std::size_t count, bool largest) {
  using lanes = Vector<Real>;
  constexpr std::size_t chains = 4;
  for (std::size_t x = 0; x < count; x += chains * lane_count<Real>) {
    std::array<lanes, chains> best;
    unrolled<chains>([&](std::size_t k) { best[k] = in_all_lanes<lanes>(NAN); });
    for (const WeightedTap<Real>& tap : taps) {
      unrolled<chains>([&](std::size_t k) {
        const lanes value = load(first + x + tap.offset + k * lane_count<Real>) + tap.weight;
        best[k] = ((largest ? value > best[k] : value < best[k]) | (best[k] != best[k])) ? value : best[k];
      });
    }
    unrolled<chains>([&](std::size_t k) { store(results + x + k * lane_count<Real>, best[k]); });
  }
}

template <class Real>
[[gnu::flatten]] void add_rows(const Real* a, const Real* b, Real* sums, std::size_t count) {
  for (std::size_t x = 0; x < count; x += lane_count<Real>) store(sums + x, load(a + x) + load(b + x));
}

template <class Real>
[[gnu::flatten]] void add_fours(Real* cells, std::ptrdiff_t step, std::size_t count) {
  for (Real* at = cells; at < cells + count; at += lane_count<Real>)
    store(at, (load(at) + load(at + step)) + (load(at + 2 * step) + load(at + 3 * step)));
}

template <class Real>
[[gnu::flatten]] void add_in_turn(const Real* first, std::ptrdiff_t step, int rows, Real* totals,
                                  std::size_t count, bool afresh) {
  constexpr std::size_t chains = 4, lanes = lane_count<Real>;
  for (std::size_t x = 0; x < count; x += chains * lanes) {
    std::array<Vector<Real>, chains> sums{};
    if (!afresh) unrolled<chains>([&](std::size_t k) { sums[k] = load(totals + x + k * lanes); });
    for (int row = 0; row < rows; ++row)
      unrolled<chains>([&](std::size_t k) { sums[k] += load(first + row * step + x + k * lanes); });
    unrolled<chains>([&](std::size_t k) { store(totals + x + k * lanes, sums[k]); });
  }
}

template <class Real>
[[gnu::flatten]] void add_compensated(Real* totals, Real* lost, const Real* parts, std::size_t count) {
  using lanes = Vector<Real>;
  for (std::size_t x = 0; x < count; x += lane_count<Real>) {
    const lanes part = load(parts + x) - load(lost + x);
    const lanes sum = load(totals + x) + part;
    const lanes error = (sum - load(totals + x)) - part;
    store(lost + x, fabs(error) < in_all_lanes<lanes>(INFINITY) ? error : lanes{});
    store(totals + x, sum);
  }
}

template <class Real>
[[gnu::flatten]] void scale_row(Real* values, Real factor, Real offset, std::size_t count) {
  for (std::size_t x = 0; x < count; x += lane_count<Real>)
    store(values + x,
          fma(load(values + x), in_all_lanes<Vector<Real>>(factor), in_all_lanes<Vector<Real>>(offset)));
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
