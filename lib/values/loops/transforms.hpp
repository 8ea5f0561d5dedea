// cl/fft/transform.cl on the host's vectors, with a transform in each lane.
#pragma once

#include "values/loops/vectors.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// Not std::complex, whose product rounds as the compiler likes.
template <class lanes>
struct Complex {
  static Complex from(const Transforms<ScalarOf<lanes>>& cells, std::size_t place) {
    return {load_as<lanes>(cells.re + place), load_as<lanes>(cells.im + place)};
  }
  void put(const Transforms<ScalarOf<lanes>>& cells, std::size_t place) const {
    store(cells.re + place, re);
    store(cells.im + place, im);
  }

  Complex operator+(const Complex& other) const { return {re + other.re, im + other.im}; }
  Complex operator-(const Complex& other) const { return {re - other.re, im - other.im}; }
  Complex operator*(const Complex& other) const {
    return {fma(re, other.re, -(im * other.im)), fma(re, other.im, im * other.re)};
  }
  /// This plus a * conjugate(weight).
  Complex with_product(const Complex& a, const Complex& weight) const {
    return {fma(a.im, weight.im, fma(a.re, weight.re, re)), fma(-a.re, weight.im, fma(a.im, weight.re, im))};
  }

  lanes re, im;
};

template <bool is_inverse, class lanes>
[[gnu::always_inline]] inline void butterfly(std::array<Complex<lanes>, 4>& z) {
  const Complex<lanes> odd_difference = z[1] - z[3];
  const Complex<lanes> turned{odd_difference.im, -odd_difference.re};
  const Complex<lanes> first = (z[0] - z[2]) + turned;
  const Complex<lanes> third = (z[0] - z[2]) - turned;
  z = {(z[0] + z[2]) + (z[1] + z[3]), is_inverse ? third : first, (z[0] + z[2]) - (z[1] + z[3]),
       is_inverse ? first : third};
}

template <class lanes, bool is_inverse, class Real>
[[gnu::always_inline]] inline void stage_of_four(Transforms<Real> cells, const Real* twiddles,
                                                 std::size_t quarter) {
  const std::size_t apart = quarter * cells.batch;
  for (std::size_t row = 0; row < cells.length; row += row % quarter == quarter - 1 ? 3 * quarter + 1 : 1) {
    const Real* parts = twiddles + 6 * (quarter + row % quarter);
    std::array<Complex<lanes>, 3> factors{};
    unrolled<3>([&](std::size_t m) {
      factors[m] = {in_all_lanes<lanes>(parts[2 * m]),
                    in_all_lanes<lanes>(is_inverse ? -parts[2 * m + 1] : parts[2 * m + 1])};
    });
    for (std::size_t k = row * cells.batch; k < (row + 1) * cells.batch; k += sizeof(lanes) / sizeof(Real)) {
      std::array<Complex<lanes>, 4> z{};
      unrolled<4>([&](std::size_t m) { z[m] = Complex<lanes>::from(cells, k + m * apart); });
      if (!is_inverse) butterfly<false>(z);
      unrolled<3>([&](std::size_t m) { z[m + 1] = z[m + 1] * factors[m]; });
      if (is_inverse) butterfly<true>(z);
      unrolled<4>([&](std::size_t m) { z[m].put(cells, k + m * apart); });
    }
  }
}

template <class lanes, class Real>
[[gnu::always_inline]] inline void stage_of_two(Transforms<Real> cells) {
  for (std::size_t row = 0; row < cells.length; row += 2) {
    for (std::size_t k = row * cells.batch; k < (row + 1) * cells.batch; k += sizeof(lanes) / sizeof(Real)) {
      const auto first = Complex<lanes>::from(cells, k);
      const auto second = Complex<lanes>::from(cells, k + cells.batch);
      (first + second).put(cells, k);
      (first - second).put(cells, k + cells.batch);
    }
  }
}

template <class lanes, class Real>
[[gnu::always_inline]] inline void transform_in(const Transforms<Real>& cells, const Real* twiddles,
                                                bool is_inverse) {
  const bool is_odd = std::countr_zero(cells.length) % 2 == 1;
  if (is_inverse) {
    if (is_odd) stage_of_two<lanes>(cells);
    for (std::size_t quarter = is_odd ? 2 : 1; quarter < cells.length; quarter *= 4)
      stage_of_four<lanes, true>(cells, twiddles, quarter);
  } else {
    for (std::size_t quarter = cells.length / 4; quarter > 0; quarter /= 4)
      stage_of_four<lanes, false>(cells, twiddles, quarter);
    if (is_odd) stage_of_two<lanes>(cells);
  }
}

template <class Real>
[[gnu::flatten]] void transform(const Transforms<Real>& cells, const Real* twiddles, bool is_inverse) {
  if (cells.batch % lane_count<Real> == 0) return transform_in<Vector<Real>>(cells, twiddles, is_inverse);
  transform_in<Real>(cells, twiddles, is_inverse);
}

template <class Real>
[[gnu::flatten]] void multiply_spectra(const Transforms<Real>& a, const Transforms<Real>& b,
                                       const Transforms<Real>& sum, bool adds) {
  const auto multiply_at = [&]<class lanes>(std::size_t k, lanes) {
    const auto factor = Complex<lanes>::from(a, k);
    const auto weight = Complex<lanes>::from(b, k);
    (adds ? Complex<lanes>::from(sum, k).with_product(factor, weight)
          : factor * Complex<lanes>{weight.re, -weight.im})
        .put(sum, k);
  };
  const std::size_t count = a.length * a.batch;
  std::size_t k = 0;
  for (; k + lane_count<Real> <= count; k += lane_count<Real>) multiply_at(k, Vector<Real>{});
  for (; k < count; ++k) multiply_at(k, Real{});
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
