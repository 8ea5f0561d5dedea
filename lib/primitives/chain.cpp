#include "primitives/chain.hpp"

#include "values/device_code.hpp"

namespace clfilter::detail {
namespace device_code {

#include "values/enter_device_code.hpp"
//
#include "pointwise/formulas.cl"
#include "values/leave_device_code.hpp"

}  // namespace device_code

namespace {

template <class Real>
CLFILTER_INLINE_FMA void apply_to_row(const Formula& formula, std::span<Real> values, const Real* seconds,
                                      std::size_t channels) {
  const auto a = static_cast<Real>(formula.a);
  const auto b = static_cast<Real>(formula.b);
  for (std::size_t x = 0; x < values.size(); ++x) {
    const Real y = formula.reads_second ? seconds[x] : a;
    if (formula.alpha == Formula::AlphaFrom::formula || x % channels != channels - 1) {
      values[x] = device_code::formula(static_cast<int>(formula.kind), values[x], y, a, b);
    } else if (formula.alpha == Formula::AlphaFrom::y) {
      values[x] = y;
    }
  }
}

template <class Real>
void apply_chain(Progress& progress, const Chain& chain, ConstView in, View out) {
  const std::size_t channels = out.shape().channels;
  std::vector<Real> values(piece_pixels * channels);
  std::vector<Real> seconds(values.size());
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    read_row(in.crop(piece), 0, values.data());
    if (chain.second) read_row(host_view(*chain.second).crop(piece), 0, seconds.data());
    for (const Formula& formula : chain.formulas)
      apply_to_row(formula, std::span(values).first(piece.width * channels), seconds.data(), channels);
    write_row(out.crop(piece), 0, values.data());
    progress.advance(16.0 * static_cast<double>(piece.width * channels), done);
  });
}

}  // namespace

void chain_on_host(Progress& progress, SampleType real, const Chain& chain, ConstView in, View out) {
  visit_real(real, [&]<class Real>(Real) { apply_chain<Real>(progress, chain, in, out); });
}

}  // namespace clfilter::detail
