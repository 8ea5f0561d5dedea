// Resampling along one axis.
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

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
