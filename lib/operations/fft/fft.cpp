// Finds the blocks of a call, and keeps NaN and infinities to the pixels whose weights reach them.

#include "operations/common/pointwise.hpp"
#include "operations/erode/extreme.hpp"
#include "operations/fft/blocks.hpp"

namespace clfilter::detail {
namespace {

/// As cl/fft/spoil.cl says.
void run_spoil(Session& session, SampleType real, bool marks, const Plane& in, const Plane& out) {
  if (!session.on_reference()) {
    return launch_pointwise(session, "", real, {"spoil", {"fft/spoil.cl"}, Constants().set("MARKS", marks)},
                            std::array{in}, out);
  }
  map_on_reference(session, real, std::array{in, out}, out, [&]<class Real>(Real given, Real result) {
    if (marks) return std::isfinite(given) ? Real{0} : Real{1};
    return given == 0 ? result : std::numeric_limits<Real>::quiet_NaN();
  });
}

void spoil_within_reach(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  const auto& [window, anchor, border] = fold.around;
  if (std::ranges::all_of(fold.weights, [](double weight) { return weight == 0; })) return;
  const Footprint reach = Footprint(Kernel(window, fold.weights)).with_anchor(anchor);
  const Plane marked = session.allocate(with_type(in.shape, SampleType::u8));
  const Plane reached = session.allocate(with_type(out.shape, SampleType::u8));
  run_spoil(session, fold.real, true, in, marked);
  const Border marked_border =
      border.mode() == Border::zero ? Border::constant(std::isfinite(border.value()) ? 0 : 1) : border;
  ExtremeFold(Fold::Kind::maximum, reach, marked_border).run(session, marked, reached);
  run_spoil(session, fold.real, false, reached, out);
}

}  // namespace

FftJob::FftJob(const FftSum& sum) : fold(sum.fold), tiling(sum.tiling) {
  const auto& [window, anchor, border] = fold.around;
  const std::array reach{window.width - 1 - anchor.x, window.height - 1 - anchor.y};
  const Region blocks = tiling.whole_blocks(sum.placement.wanted);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const Index origin = sum.placement.held.axes[axis].begin;
    first[axis] = blocks.axes[axis].begin - origin;
    count[axis] = divide_up(blocks.axes[axis].size, tiling.block(axis));
    end[axis] = static_cast<Index>(tiling.output[axis]) + reach[axis] - origin;
  }
  slices = {blocks.axes[2].begin - sum.placement.held.axes[2].begin, blocks.axes[2].size};
  // A transform there and back multiplies by the number of points, and a complex number is larger than its
  // parts.
  sample_gain = std::ldexp(1, -tiling.bits[0] - tiling.bits[1] - 1);
  weight_gain = std::ldexp(1, -tiling.weight_exponent);
  scale = 2 * fold.scale / weight_gain;
}

void run_fft(Session& session, const FftSum& sum, const Plane& in, const Plane& out) {
  const FftJob job(sum);
  const bool all_finite = session.on_reference()
                              ? fft_on_reference(session, job, host_view(in), host_view(out))
                              : fft_on_device(session, job, in, out);
  if (!all_finite) spoil_within_reach(session, sum.fold, in, out);
}

}  // namespace clfilter::detail
