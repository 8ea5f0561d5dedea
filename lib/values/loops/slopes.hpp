// Sobel's slopes, for Canny's method.
#pragma once

#include "values/loops/vectors.hpp"
#include "values/object_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

template <class Real>
[[gnu::flatten]] void slopes_of(const Real* cells, std::size_t pitch, Real* x_slopes, Real* y_slopes,
                                Real* sizes, std::size_t count) {
  for (std::size_t x = 0; x < count; x += lane_count<Real>) {
    const auto around = [&](const Real* at) { return std::array{load(at - 1), load(at), load(at + 1)}; };
    Vector<Real> x_slope;
    Vector<Real> y_slope;
    Vector<Real> size;
    find_slopes(around(cells + x - pitch).data(), around(cells + x).data(), around(cells + x + pitch).data(),
                &x_slope, &y_slope, &size);
    store(x_slopes + x, x_slope);
    store(y_slopes + x, y_slope);
    store(sizes + x, size);
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
