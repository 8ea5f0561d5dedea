#include "graph/filter.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {

Shape Filter::output_shape(std::span<const Shape> inputs, std::int64_t iterations) const {
  const Shape& in = inputs[0];
  const PerAxis<std::size_t>& shrink = properties.halo.shrink;
  const auto count = static_cast<std::size_t>(iterations);
  const auto leaves_some = [&](std::size_t size, std::size_t loss) {
    return loss == 0 || count <= (size - 1) / loss;
  };
  if (!leaves_some(in.width, shrink[0]) || !leaves_some(in.height, shrink[1])) {
    throw InvalidArgument(cat("under the border 'valid' a ", shrink[0] + 1, "x", shrink[1] + 1, " window",
                              iterations > 1 ? cat(", applied ", iterations, " times,") : "",
                              " leaves nothing of a ", in.width, " x ", in.height,
                              " image; use another border"));
  }
  return with_size(in, in.width - count * shrink[0], in.height - count * shrink[1]);
}

Region Filter::needs(std::size_t, const Region& whole, const Region& region, std::int64_t iterations) const {
  const Halo& halo = properties.halo;
  // Beyond this many, any halo covers the image, and the products below could overflow.
  const Index count = std::min<std::int64_t>(iterations, std::int64_t{1} << 36);
  Region needed = region;
  for (std::size_t axis = 0; axis < Region::axis_count; ++axis) {
    Region::Interval& interval = needed.axes[axis];
    if (interval == whole.axes[axis] || halo.overlap(axis) == 0) continue;
    const Index reach = count * static_cast<Index>(halo.reach[axis]);
    Index begin = interval.begin - reach;
    Index end = interval.end() + reach + count * static_cast<Index>(halo.shrink[axis]);
    if (halo.edge != Halo::Edge::wraps) {
      begin = std::max<Index>(begin, 0);
      end = std::min(end, whole.axes[axis].end());
    }
    interval = {begin, static_cast<std::size_t>(end - begin)};
  }
  return needed;
}

}  // namespace clfilter::detail
