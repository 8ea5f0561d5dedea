#include "primitives/tree_sum.hpp"

#include <bit>

namespace clfilter::detail {
namespace {

/// Sums `count` cells from each of the first `outputs` on, `step` apart, and leaves the sums in `totals`.
template <class Total>
void sum_by_parts(std::vector<Total>& cells, std::size_t step, int count, std::vector<Total>& totals) {
  std::size_t grown = 1;
  std::size_t at = 0;
  for (const std::size_t length : sum_parts(count)) {
    for (; grown < length; grown *= 2) {
      for (std::size_t k = 0; k + grown * step < cells.size(); ++k) cells[k] += cells[k + grown * step];
    }
    for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += cells[k + at * step];
    at += length;
  }
}

/// In blocks that are one row of the output for a sum across, and a few columns for a sum down.
template <class Real, class Total>
void sum_slice(Progress* progress, const Fold& fold, ConstView in, View out) {
  const auto& [window, anchor, border] = fold.around;
  const Shape& shape = out.shape();
  const Window block = window.height == 1 ? Window(1 << 16, 1) : Window(16, 1 << 12);
  for (std::size_t top = 0; top < shape.height; top += block.height) {
    for (std::size_t left = 0; left < shape.width; left += block.width) {
      const Rect area{left, top, std::min<std::size_t>(block.width, shape.width - left),
                      std::min<std::size_t>(block.height, shape.height - top)};
      const std::size_t pixels = area.width + window.width - 1;
      const std::size_t pitch = pixels * shape.channels;
      std::vector<Real> samples(pitch * (area.height + window.height - 1));
      for (std::size_t row = 0; row * pitch < samples.size(); ++row)
        read_bordered(in, border, Spot::in_window(area, fold.around, static_cast<Index>(row)), pixels,
                      &samples[row * pitch]);
      for (Real& sample : samples) sample *= static_cast<Real>(fold.weights[0]);

      std::vector<Total> cells(samples.begin(), samples.end());
      std::vector<Total> totals(area.width * shape.channels * area.height);
      sum_by_parts(cells, window.height == 1 ? shape.channels : pitch, std::max(window.width, window.height),
                   totals);
      std::vector<Real> results(totals.begin(), totals.end());
      for (Real& result : results)
        result = std::fma(result, static_cast<Real>(fold.scale), static_cast<Real>(fold.offset));
      for (std::size_t row = 0; row < area.height; ++row)
        write_row(out.crop(area), row, &results[row * area.width * shape.channels]);
      if (progress != nullptr)
        progress->advance(32.0 * static_cast<double>(cells.size()),
                          static_cast<double>(top) / static_cast<double>(shape.height));
    }
  }
}

}  // namespace

std::vector<int> sum_parts(int count) {
  // Taking a part costs less than doubling all cells, so the longest parts come about four times.
  const auto longest =
      static_cast<int>(std::clamp(std::bit_floor(static_cast<unsigned>(count) / 4), 1U, 128U));
  std::vector<int> parts;
  for (int length = 1; length < longest; length *= 2) {
    if ((count & length) != 0) parts.push_back(length);
  }
  parts.insert(parts.end(), count / longest, longest);
  return parts;
}

void tree_sum_on_host(Progress* progress, const Fold& fold, ConstView in, View out) {
  visit_real(fold.real, [&]<class Real>(Real) {
    const auto sum = fold.integer_total ? sum_slice<Real, std::int64_t> : sum_slice<Real, Real>;
    for (std::size_t frame = 0; frame < in.shape().frames; ++frame) {
      for (std::size_t z = 0; z < in.shape().depth; ++z)
        sum(progress, fold, in.slice(z, frame), out.slice(z, frame));
    }
  });
}

}  // namespace clfilter::detail
