#include "primitives/rank.hpp"

#include "values/arithmetic.hpp"

namespace clfilter::detail {

void rank_on_host(Progress& progress, const Rank& rank, ConstView in, View out) {
  visit_real(real_for(in.shape().type), [&]<class Real>(Real) {
    std::vector<IntegerOf<Real>> keys(rank.footprint.count());
    reduce_windows<Real>(progress, rank.footprint, rank.around, in, out, [&](const std::vector<Real>& seen) {
      std::ranges::transform(seen, keys.begin(), to_key<Real>);
      std::ranges::nth_element(keys, keys.begin() + rank.rank);
      return from_key<Real>(keys[rank.rank]);
    });
  });
}

}  // namespace clfilter::detail
