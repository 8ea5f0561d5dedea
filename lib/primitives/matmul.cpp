#include "primitives/matmul.hpp"

#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
CLFILTER_INLINE_FMA void multiply_row(const Real* row, ConstView b, Real* sums) {
  const std::size_t width = b.shape().width;
  std::fill_n(sums, width, 0);
  for (std::size_t k = 0; k < b.shape().height; ++k) {
    const Real* others = b.row<Real>(k);
    for (std::size_t x = 0; x < width; ++x) sums[x] = std::fma(row[k], others[x], sums[x]);
  }
}

}  // namespace

void matmul_on_host(Progress& progress, ConstView a, ConstView b, View out) {
  visit_real(out.shape().type, [&]<class Real>(Real) {
    for_each_piece(out.shape(), [&](const Rect& piece, double done) {
      multiply_row(a.row<Real>(piece.y), b.crop({piece.x, 0, piece.width, b.shape().height}),
                   out.row<Real>(piece.y) + piece.x);
      progress.advance(static_cast<double>(piece.width * b.shape().height), done);
    });
  });
}

}  // namespace clfilter::detail
