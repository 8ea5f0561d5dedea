#include "primitives/extreme.hpp"

namespace clfilter::detail {

bool Extreme::splits_slices() const {
  const Window flat = around.in_slice().window;
  return footprint.is_rectangle() && !is_line(flat) && longest_side(flat) > most_side_in_one_pass;
}

std::size_t Extreme::scratch_planes() const {
  const bool splits_along_z = footprint.is_rectangle() && around.window.depth > 1 && !is_line(around.window);
  return (splits_slices() ? 1 : 0) + (splits_along_z ? 1 : 0);
}

void extreme_on_host(Progress& progress, const Extreme& extreme, ConstView in, View out) {
  const SampleType real = real_for(in.shape().type);
  if (extreme.is_flat_rectangle())
    return fold_on_host(&progress, extreme_fold(extreme.kind, extreme.around, real, extreme.tables), in, out);
  const bool is_maximum = extreme.kind == Fold::Kind::maximum;
  visit_real(real, [&]<class Real>(Real) {
    reduce_windows<Real>(
        progress, extreme.footprint, extreme.around, in, out, [&](const std::vector<Real>& seen) {
          Real best = seen[0];
          for (const Real value : seen)
            best = std::isnan(best) || (is_maximum ? value > best : value < best) ? value : best;
          return best;
        });
  });
}

}  // namespace clfilter::detail
