// cl/srad/srad.cl on the host's vectors.
#pragma once

#include "values/loops/vectors.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// Nothing flows to or from a NaN, which only an image with missing samples has.
template <class Real>
[[gnu::always_inline]] inline Vector<Real> step_to(const Real* cell, std::ptrdiff_t offset) {
  const Vector<Real> difference = load(cell + offset) - load(cell);
  return difference == difference ? difference : Vector<Real>{};
}

template <class Real>
[[gnu::always_inline]] inline Vector<Real> coefficient(const Real* cell, const Neighbours& to,
                                                       Vector<Real> q) {
  using lanes = Vector<Real>;
  const lanes j = load(cell);
  const lanes north = step_to(cell, -to.south);
  const lanes south = step_to(cell, to.south);
  const lanes west = step_to(cell, -to.east);
  const lanes east = step_to(cell, to.east);
  const lanes front = step_to(cell, -to.back);
  const lanes back = step_to(cell, to.back);
  const lanes in_slice = fma(east, east, fma(west, west, fma(south, south, north * north)));
  const lanes s = fma(back, back, fma(front, front, in_slice));
  const auto one_nth = in_all_lanes<lanes>(Real{1} / (to.back != 0 ? 6 : 4));
  const lanes mean = (north + south + west + east + front + back) * one_nth;
  const lanes d = (j + mean) * (j + mean);
  const lanes divisor =
      fma(q * q, d, fma(-mean, mean, fma(s, one_nth + one_nth, in_all_lanes<lanes>(0x1p-60))));
  const lanes c = fma(q, q, q) * d * reciprocal(divisor);
  return c < 1 ? c : in_all_lanes<lanes>(1);
}

template <class Real>
[[gnu::flatten]] void diffuse_row(const Real* line, const Neighbours& to, const Real* speckle, Real rate,
                                  Real* results, std::size_t count) {
  using lanes = Vector<Real>;
  for (std::size_t x = 0; x < count; x += lane_count<Real>) {
    const Real* cell = line + x;
    const lanes j = load(cell);
    const lanes q = load(speckle + x);
    lanes flow = coefficient(cell, to, q) *
                 (step_to(cell, -to.south) + step_to(cell, -to.east) + step_to(cell, -to.back));
    flow = fma(coefficient(cell + to.south, to, q), step_to(cell, to.south), flow);
    flow = fma(coefficient(cell + to.east, to, q), step_to(cell, to.east), flow);
    if (to.back != 0) flow = fma(coefficient(cell + to.back, to, q), step_to(cell, to.back), flow);
    const lanes lowest = j < 0 ? j : lanes{};
    const lanes next = fma(in_all_lanes<lanes>(rate), flow, j);
    store(results + x, j == j ? (lowest < next ? next : lowest) : j);
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
