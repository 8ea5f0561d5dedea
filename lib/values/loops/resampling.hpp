// Resampling along one axis.
#pragma once

#include "values/loops/conversions.hpp"
#include "values/resampling_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// Sums rows of one sample type, in runs of several vectors, so that several sums are under way.
template <class Sample, class Real>
class RowMixer {
 public:
  static constexpr std::size_t vectors = 4, run = vectors * lane_count<Real>;

  RowMixer(std::span<const std::byte* const> rows, const double* weights, int origin, Real outside)
      : rows_(rows), weights_(weights), origin_(origin), outside_(outside) {}

  /// It fills `results` up to a whole vector.
  [[gnu::always_inline]] void mix(std::size_t start, std::size_t length, Real* results) const {
    std::array<Real, run> cells{};
    const auto cells_at = [&](std::size_t v) { return load(&cells[v * lane_count<Real>]); };
    std::array<Vector<Real>, vectors> bases{}, totals{};
    read(rows_.empty() ? nullptr : rows_[origin_], start, length, cells);
    unrolled<vectors>([&](std::size_t v) { bases[v] = cells_at(v); });
    if (rows_.size() > 1) {
      unrolled<vectors>([&](std::size_t v) { bases[v] = as_origin(bases[v]); });
      for (std::size_t k = 0; k < rows_.size(); ++k) {
        read(rows_[k], start, length, cells);
        const auto weight = in_all_lanes<Vector<Real>>(weights_[k]);
        unrolled<vectors>([&](std::size_t v) { totals[v] = fma(weight, cells_at(v) - bases[v], totals[v]); });
      }
      unrolled<vectors>([&](std::size_t v) { bases[v] += totals[v]; });
    }
    unrolled<vectors>([&](std::size_t v) {
      if (v * lane_count<Real> < length) store(results + v * lane_count<Real>, bases[v]);
    });
  }

 private:
  /// A null row is the border's constant.
  [[gnu::always_inline]] void read(const std::byte* row, std::size_t start, std::size_t length,
                                   std::array<Real, run>& cells) const {
    if (row != nullptr && length == run) {
      // The processor does not foresee so many rows at once.
      constexpr std::size_t bytes_ahead = 512;
      const std::uintptr_t ahead =
          reinterpret_cast<std::uintptr_t>(row) + start * sizeof(Sample) + bytes_ahead;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the image.
      __builtin_prefetch(reinterpret_cast<const void*>(ahead));
      for (std::size_t x = 0; x < run; ++x) cells[x] = static_cast<Real>(sample_at<Sample>(row, start + x));
    } else {
      for (std::size_t x = 0; x < run; ++x)
        cells[x] =
            row != nullptr && x < length ? static_cast<Real>(sample_at<Sample>(row, start + x)) : outside_;
    }
  }

  std::span<const std::byte* const> rows_;
  const double* weights_;
  int origin_;
  Real outside_;
};

template <class Real>
[[gnu::flatten]] void mix_rows(SampleType type, std::span<const std::byte* const> rows, const double* weights,
                               int origin, Real outside, Real* results, std::size_t count) {
  visit_type(type, [=]<class Sample>(Sample) {
    using Mixer = RowMixer<Sample, Real>;
    const Mixer mixer(rows, weights, origin, outside);
    for (std::size_t start = 0; start < count; start += Mixer::run)
      mixer.mix(start, count - start < Mixer::run ? count - start : Mixer::run, results + start);
  });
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
