// Results that are taken from any positions between samples.
#pragma once

#include "values/loops/vectors.hpp"
#include "values/resampling_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// A vector's worth of neighbouring results, at positions that follow from the Warp. Those lie on a line, so
/// what holds for the first and the last holds for all.
template <class Real, int order, int axes>
class WarpedPixels {
 public:
  static constexpr std::size_t count = lane_count<Real>;

  WarpedPixels(const Warp& warp, const WarpedRow<Real>& row) : warp_(warp), row_(row) {
    for (int axis = 0; axis < axes; ++axis) {
      strides_[axis] = axis == 0 ? row.channels : warp.pitches[axis] / static_cast<int64>(sizeof(Real));
      ahead_ += (warp.steps[3 * axis + 1] >> (warp.spare_bits + 32 - 3)) * strides_[axis];
    }
  }

  /// As warp_pixel(). False if the pixels need that, because they lie near an edge or a NaN.
  bool try_all(int64 x, Real* results) {
    for (int axis = 0; axis < axes; ++axis) {
      for (std::size_t k = 0; k < count; ++k)
        positions_[axis][k] =
            position_in_input(&warp_, axis, row_.first[0] + x + k, row_.first[1], row_.first[2]);
    }
    bool are_inside = true;
    bool are_outside = false;
    for (int axis = 0; axis < axes; ++axis) {
      const int64 start = first_tap(positions_[axis][0], order);
      const int64 end = first_tap(positions_[axis][count - 1], order);
      are_inside &= std::min(start, end) >= 0 && std::max(start, end) + order < warp_.whole[axis];
      are_outside |= std::max(start, end) + order < 0 || std::min(start, end) >= warp_.whole[axis];
    }
    if (are_inside) return mix(results);
    if (!are_outside || warp_.border != Border::zero || warp_.beyond > IS_NOWHERE) return false;
    for (std::size_t k = 0; k < count * row_.channels; ++k) results[k] = row_.outside;
    return true;
  }

 private:
  static_assert(order % 2 == 1, "under an even order, all taps can be inside while the position is not");
  using Lanes = Vector<Real>;

  bool mix(Real* results) {
    for (int axis = 0; axis < axes; ++axis) {
      std::array<Real, count> fractions{};
      for (std::size_t k = 0; k < count; ++k) {
        offsets_[k] = (axis > 0 ? offsets_[k] : 0) +
                      (first_tap(positions_[axis][k], order) - warp_.held_first[axis]) * strides_[axis];
        find_fraction(positions_[axis][k], order, &fractions[k]);
      }
      weights_at(load(fractions.data()), order, weights_[axis].data());
    }
    // Turned rows run across the input's, where the processor does not foresee what is read next.
    for (const std::size_t k : {std::size_t{0}, count / 2})
      __builtin_prefetch(reinterpret_cast<const void*>(
          reinterpret_cast<std::uintptr_t>(row_.image) +
          (offsets_[k] + ahead_) *
              sizeof(Real)));  // NOLINT(performance-no-int-to-ptr): it may lie outside the image.
    int nans = 0;
    for (int c = 0; c < row_.channels; ++c) {
      const Real* first = reinterpret_cast<const Real*>(row_.image) + c;
      const Lanes origin =
          gather<Real>(first + order / 2 * (strides_[0] + strides_[1] + strides_[2]), offsets_.data());
      std::array<Real, count> values{};
      store(values.data(), origin + sum_along<axes - 1>(first, origin));
      for (const Real value : values) nans += std::isnan(value) ? 1 : 0;
      if (row_.channels == 1) store(results, load(values.data()));
      for (std::size_t k = 0; row_.channels > 1 && k < count; ++k) results[k * row_.channels + c] = values[k];
    }
    return nans == 0;
  }

  template <int axis>
  Lanes sum_along(const Real* first, Lanes origin) const {
    if constexpr (axis < 0) {
      return gather<Real>(first, offsets_.data()) - origin;
    } else {
      Lanes total{};
      unrolled<order + 1>([&](std::size_t k) {
        total = fma(weights_[axis][k], sum_along<axis - 1>(first + k * strides_[axis], origin), total);
      });
      return total;
    }
  }

  const Warp& warp_;
  const WarpedRow<Real>& row_;
  std::array<std::array<int64, count>, axes> positions_{};
  std::array<int64, count> offsets_{};
  std::array<int64, 3> strides_{};
  int64 ahead_ = 0;  ///< From a sample to that of the result 8 rows further down.
  std::array<std::array<Lanes, order + 1>, axes> weights_{};
};

/// The results from `first` up to `end`, one by one.
template <class Real>
[[gnu::always_inline]] inline void warp_pixels(const Warp& warp, const WarpedRow<Real>& row, int order,
                                               int axes, Real* results, std::size_t first, std::size_t end) {
  for (std::size_t x = first; x < end; ++x) {
    std::array<int64, 3> positions{};
    for (int axis = 0; axis < axes; ++axis) {
      positions[axis] = row.numbers[0] != nullptr
                            ? position_of_number(&warp, axis, row.numbers[axis][x])
                            : position_in_input(&warp, axis, row.first[0] + x, row.first[1], row.first[2]);
    }
    warp_pixel(&warp, reinterpret_cast<const unsigned char*>(row.image), positions.data(), order, axes,
               row.channels, sizeof(Real), row.outside, results + x * row.channels);
  }
}

template <int order, int axes, class Real>
[[gnu::always_inline]] inline void warp_in_vectors(const Warp& warp, const WarpedRow<Real>& row,
                                                   Real* results, std::size_t pixels) {
  using Pixels = WarpedPixels<Real, order, axes>;
  Pixels some(warp, row);
  for (std::size_t x = 0; x < pixels; x += Pixels::count) {
    const std::size_t end = std::min(x + Pixels::count, pixels);
    if (row.numbers[0] != nullptr || end - x < Pixels::count || !some.try_all(x, results + x * row.channels))
      warp_pixels(warp, row, order, axes, results, x, end);
  }
}

/// The usual splines each have loops of their own.
template <class Real>
[[gnu::flatten]] void warp_row(const WarpedRow<Real>& row, Real* results, std::size_t pixels) {
  const Warp warp = *row.warp;
  if (row.order == 0 && row.axes == 2) return warp_pixels(warp, row, 0, 2, results, 0, pixels);
  if (row.order == 1 && row.axes == 2) return warp_in_vectors<1, 2>(warp, row, results, pixels);
  if (row.order == 1 && row.axes == 3) return warp_in_vectors<1, 3>(warp, row, results, pixels);
  if (row.order == 3 && row.axes == 2) return warp_in_vectors<3, 2>(warp, row, results, pixels);
  // The limits tell the compiler that no array is overrun.
  warp_pixels(warp, row, std::clamp(row.order, 0, 5), std::clamp(row.axes, 1, 3), results, 0, pixels);
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
