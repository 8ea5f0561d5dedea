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

template <class Real>
[[gnu::flatten]] void mix_across(const Real* cells, std::ptrdiff_t first, std::span<const LineTaps> all_taps,
                                 const double* weights, std::size_t most_taps, Real outside, Real* results) {
  using Lanes = Vector<Real>;
  constexpr std::size_t lines = lines_side_by_side;
  for (const LineTaps& taps : all_taps) {
    for (std::size_t line = 0; line < lines; line += lane_count<Real>) {
      const Real* own = cells + (taps.count > 0 ? (taps.first - first) * lines : 0) + line;
      const Lanes heaviest = taps.count > 0 ? load(own + taps.origin * lines) : in_all_lanes<Lanes>(outside);
      const Lanes origin = as_origin(heaviest);
      Lanes total{};
      for (int k = 0; k < taps.count; ++k)
        total = fma(in_all_lanes<Lanes>(weights[k]), load(own + k * lines) - origin, total);
      store(results + line, taps.count > 1 ? origin + total : heaviest);
    }
    weights += most_taps;
    results += lines;
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
