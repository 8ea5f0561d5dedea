#include "primitives/fft/sparse_sums.hpp"

#include "primitives/bordered.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

/// `corner` is that of the pixel's window.
template <class Real>
Real sum_directly(const SparseSums& job, ConstView in, const Spot& corner, std::size_t channel) {
  const Window size = job.fold.around.window;
  const std::size_t channels = in.shape().channels;
  std::vector<Real> line(size.width * channels);
  Real sum = 0;
  Real present = 0;
  for (Index row = 0; row < Index{size.height} * size.depth; ++row) {
    read_bordered(in, job.fold.around.border,
                  {corner.x, corner.y + row % size.height, corner.z + row / size.height, corner.frame},
                  size.width, line.data());
    Real row_sum = 0;
    Real row_present = 0;
    for (int i = 0; i < size.width; ++i) {
      const auto weight = static_cast<Real>(std::abs(job.fold.weights[row * size.width + i]));
      const Real value = line[i * channels + channel];
      if (weight == 0 || std::isnan(value) || value == static_cast<Real>(job.marker)) continue;
      row_sum = std::fma(weight, value, row_sum);
      row_present += weight;
    }
    sum += row_sum;
    present += row_present;
  }
  return present > 0 ? sum * quotient(static_cast<Real>(job.whole), present) : NAN;
}

template <class Real>
void redo_sums(Host& host, const SparseSums& job, const SparseWindow& window, ConstView in, ConstView present,
               View sums) {
  const std::size_t channels = in.shape().channels;
  std::vector<Real> centres(piece_pixels * channels);
  for_each_piece(sums.shape(), [&](const Rect& piece, double done) {
    const auto is_wanted = [&](std::size_t axis, std::size_t at) {
      return std::cmp_greater_equal(at, window.first[axis]) && std::cmp_less(at, window.end[axis]);
    };
    if (!is_wanted(1, piece.y) || !is_wanted(2, piece.z)) return;
    const Spot corner = Spot::in_window(piece, job.fold.around);
    read_bordered(
        in, job.fold.around.border,
        {corner.x + window.centre[0], corner.y + window.centre[1], corner.z + window.centre[2], corner.frame},
        piece.width, centres.data());
    const Real* weights = present.crop(piece).row<Real>(0);
    Real* results = sums.crop(piece).row<Real>(0);
    for (std::size_t k = 0; k < piece.width * channels; ++k) {
      if (!is_wanted(0, piece.x + k / channels) ||
          weights[k] >= static_cast<Real>(job.whole * least_share_for_fft))
        continue;
      const bool has_centre = !std::isnan(centres[k]) && centres[k] != static_cast<Real>(job.marker);
      if (!has_centre && !(weights[k] > static_cast<Real>(job.faintest))) continue;
      results[k] = sum_directly<Real>(
          job, in, {corner.x + static_cast<Index>(k / channels), corner.y, corner.z, corner.frame},
          k % channels);
      host.advance(8.0 * job.fold.taps(), done);
    }
  });
}

}  // namespace

SparseWindow sparse_window(const SparseSums& job, const Placement& placement) {
  const Neighbourhood& around = job.fold.around;
  SparseWindow window{{},
                      {},
                      {around.window.width, around.window.height, around.window.depth},
                      {around.anchor.x, around.anchor.y, around.anchor_z()},
                      {job.centre.x, job.centre.y, job.centre.z.value_or(0)}};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const Region::Interval& wanted = placement.wanted.axes[axis];
    window.first[axis] = wanted.begin - placement.held.axes[axis].begin;
    window.end[axis] = window.first[axis] + static_cast<std::int64_t>(wanted.size);
  }
  return window;
}

void sparse_sums_on_host(Host& host, const SparseSums& job, const SparseWindow& window, ConstView in,
                         ConstView present, View sums) {
  visit_real(job.fold.real, [&]<class Real>(Real) { redo_sums<Real>(host, job, window, in, present, sums); });
}

}  // namespace clfilter::detail
