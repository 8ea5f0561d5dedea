#include "graph/filter.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {

const Measurement& FilterCall::measured(std::size_t key) const {
  if (!measurements.contains(key))
    throw InvalidArgument(cat("the pass needs the measurement with the key ", key));
  return measurements.at(key);
}

Shape Filter::output_shape(std::span<const Shape> inputs, std::int64_t iterations) const {
  const Shape& in = inputs[0];
  const PerAxis<std::size_t>& shrink = properties.halo.shrink;
  const auto count = static_cast<std::size_t>(iterations);
  const auto leaves_some = [&](std::size_t size, std::size_t loss) {
    return loss == 0 || count <= (size - 1) / loss;
  };
  if (!leaves_some(in.width, shrink[0]) || !leaves_some(in.height, shrink[1]) ||
      !leaves_some(in.depth, shrink[2])) {
    const auto side = [&](std::size_t axis) { return static_cast<int>(shrink[axis]) + 1; };
    throw InvalidArgument(cat("under the border 'valid' a ", size_as_text({side(0), side(1), side(2)}),
                              " window", iterations > 1 ? cat(", applied ", iterations, " times,") : "",
                              " leaves nothing of a ", in.width, " x ", in.height,
                              in.is_volume() ? cat(" x ", in.depth) : "", " image; use another border"));
  }
  return with_size(in, Rect{0, 0, in.width - count * shrink[0], in.height - count * shrink[1], 0,
                            in.depth - count * shrink[2]});
}

PixelMap Filter::source_of_pixels(std::int64_t iterations) const {
  const auto moved = [&](std::size_t axis) {
    return static_cast<double>(iterations) * static_cast<double>(properties.halo.origin[axis]);
  };
  return PixelMap::shifting({moved(0), moved(1), moved(2)});
}

Measurement Filter::measure_in_rounds(
    const std::function<Measurement(const Measurement&)>& measure_all) const {
  Measurement found;
  for (int round = 0; round < properties.measuring_rounds; ++round)
    found = conclude(measure_all(found), found);
  return found;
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
