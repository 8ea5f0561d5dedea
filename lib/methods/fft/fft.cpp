// Keeps NaN and infinities to the pixels whose weights reach them.

#include "methods/fft/fft.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/tables.hpp"
#include "primitives/samplewise.hpp"

namespace clfilter::detail {
namespace {

/// As cl/fft/spoil.cl says.
void emit_spoil(Lowering& lowering, SampleType real, bool marks, const Plane& in, const Plane& out) {
  if (!lowering.is_host())
    return launch_pointwise(lowering, real, {"spoil", {"fft/spoil.cl"}, Constants().set("MARKS", marks)}, in,
                            out);
  lowering.on_host("spoil", [&](Host& host) {
    map_on_host(host, real, std::array{in, out}, out,
                [&]<class Real>(Real* given, const Real* results, std::size_t count) {
                  for (std::size_t x = 0; x < count; ++x) {
                    if (marks) given[x] = std::isfinite(given[x]) ? 0 : 1;
                    if (!marks)
                      given[x] = given[x] == 0 ? results[x] : std::numeric_limits<Real>::quiet_NaN();
                  }
                });
  });
}

void spoil_within_reach(Lowering& lowering, const Fold& fold, const Plane& in, const Plane& out) {
  const auto& [window, anchor, border] = fold.around;
  if (std::ranges::all_of(fold.weights, [](double weight) { return weight == 0; })) return;
  const Footprint reach = Footprint(Kernel(window, fold.weights)).with_anchor(anchor);
  const Plane marked = lowering.allocate(with_type(in.shape, SampleType::u8));
  const Plane reached = lowering.allocate(with_type(out.shape, SampleType::u8));
  emit_spoil(lowering, fold.real, true, in, marked);
  const Border marked_border =
      border.mode() == Border::zero ? Border::constant(std::isfinite(border.value()) ? 0 : 1) : border;
  emit_extreme(lowering, Extreme::under(Fold::Kind::maximum, reach, marked_border), marked, reached);
  emit_spoil(lowering, fold.real, false, reached, out);
}

}  // namespace

void emit_fft(Lowering& lowering, const FftJob& job, const Plane& in, const Plane& out) {
  bool all_finite = true;
  if (lowering.is_host()) {
    lowering.on_host("fft",
                     [&](Host& host) { all_finite = fft_on_host(host, job, host_view(in), host_view(out)); });
  } else {
    all_finite = launch_transforms(lowering, job, in, out);
  }
  if (!all_finite) spoil_within_reach(lowering, job.fold, in, out);
}

}  // namespace clfilter::detail
