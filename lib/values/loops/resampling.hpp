// Results that are taken from between samples, or from between the tables of tiles.
#pragma once

#include "values/loops/conversions.hpp"
#include "values/resampling_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

template <class Real>
[[gnu::flatten]] void mix_rows(SampleType type, std::span<const std::byte* const> rows, const double* weights,
                               int origin, Real outside, Real* results, std::size_t count) {
  constexpr std::size_t piece = 512;
  std::array<Real, piece> values{};
  std::array<Real, piece> totals{};
  for (std::size_t start = 0; start < count; start += piece, results += piece) {
    const std::size_t length = count - start < piece ? count - start : piece;
    // The heaviest row comes first, as the origin, and then each in its turn.
    for (std::ptrdiff_t k = -1; k < (rows.size() > 1 ? std::ssize(rows) : 0); ++k) {
      const std::byte* row = rows.empty() ? nullptr : rows[k < 0 ? origin : k];
      Real* cells = k < 0 ? results : values.data();
      if (row != nullptr) read_reals(type, row + start * size_of(type), cells, length);
      for (std::size_t x = 0; row == nullptr && x < length; ++x) cells[x] = outside;
      const auto weight = in_all_lanes<Vector<Real>>(k < 0 ? 0 : weights[k]);
      for (std::size_t x = 0; k >= 0 && x < length; x += lane_count<Real>) {
        const Vector<Real> base = as_origin(load(results + x));
        const Vector<Real> total =
            fma(weight, load(cells + x) - base, k == 0 ? Vector<Real>{} : load(&totals[x]));
        const bool is_last = k + 1 == std::ssize(rows);
        store(is_last ? results + x : &totals[x], is_last ? base + total : total);
      }
    }
  }
}

template <std::size_t channels, class Real>
[[gnu::always_inline]] inline void mix_pixel(const Real* first, const LineTaps& taps, const double* weights,
                                             Real* results) {
  const Real* heaviest = first + taps.origin * channels;
  std::array<Real, channels> origins{};
  std::array<Real, channels> totals{};
  unrolled<channels>([&](std::size_t c) { origins[c] = as_origin(heaviest[c]); });
  for (int k = 0; k < taps.count; ++k, first += channels) {
    unrolled<channels>([&](std::size_t c) {
      totals[c] = fma(static_cast<Real>(weights[k]), first[c] - origins[c], totals[c]);
    });
  }
  unrolled<channels>(
      [&](std::size_t c) { results[c] = taps.count > 1 ? origins[c] + totals[c] : heaviest[c]; });
}

template <class Real>
[[gnu::flatten]] void mix_across(const Real* row, std::ptrdiff_t first, int channels,
                                 std::span<const LineTaps> all_taps, const double* weights,
                                 std::size_t most_taps, Real outside, Real* results) {
  for (const LineTaps& taps : all_taps) {
    const Real* cells = row + (taps.count > 0 ? (taps.first - first) * channels : 0);
    for (int c = 0; taps.count == 0 && c < channels; ++c) results[c] = outside;
    if (taps.count > 0 && channels == 1) mix_pixel<1>(cells, taps, weights, results);
    if (taps.count > 0 && channels == 2) mix_pixel<2>(cells, taps, weights, results);
    if (taps.count > 0 && channels == 3) mix_pixel<3>(cells, taps, weights, results);
    if (taps.count > 0 && channels == 4) mix_pixel<4>(cells, taps, weights, results);
    weights += most_taps;
    results += channels;
  }
}

template <class Real>
[[gnu::always_inline]] inline void warp_pixels(const WarpedRow<Real>& row, int order, int axes, Real* results,
                                               std::size_t pixels) {
  const Warp warp = *row.warp;
  for (std::size_t x = 0; x < pixels; ++x) {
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

/// The usual splines each have loops of their own.
template <class Real>
[[gnu::flatten]] void warp_row(const WarpedRow<Real>& row, Real* results, std::size_t pixels) {
  if (row.order == 0 && row.axes == 2) return warp_pixels(row, 0, 2, results, pixels);
  if (row.order == 1 && row.axes == 2) return warp_pixels(row, 1, 2, results, pixels);
  if (row.order == 1 && row.axes == 3) return warp_pixels(row, 1, 3, results, pixels);
  if (row.order == 3 && row.axes == 2) return warp_pixels(row, 3, 2, results, pixels);
  // The limits tell the compiler that no array is overrun.
  warp_pixels(row, std::clamp(row.order, 0, 5), std::clamp(row.axes, 1, 3), results, pixels);
}

template <class Real>
[[gnu::flatten]] void equalise_row(const TileGrid& grid, const std::int32_t* tables, const Real* scales,
                                   const Real* rule, const std::array<int64, 3>& first, Real* values,
                                   int channels, std::size_t pixels) {
  for (std::size_t x = 0; x < pixels; ++x, values += channels)
    *values =
        equalised(*values, rule, &grid, tables, scales, first[0] + x, first[1], first[2], grid.held[2] == 1);
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
