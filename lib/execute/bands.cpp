#include "execute/bands.hpp"

namespace clfilter::detail {

Bands::Bands(const Region& region) : region_(region) {
  std::ranges::transform(region.axes, size_.begin(), &Region::Interval::size);
}

std::optional<Bands> Bands::within(const Graph& graph, const Region& region, std::size_t bytes,
                                   bool keeps_rows) {
  std::optional<Bands> bands(region);
  while (bands && bands->bytes(graph) > bytes) bands = bands->smaller(graph, keeps_rows);
  return bands;
}

std::size_t Bands::least_bytes(const Graph& graph, const Region& region) {
  Bands pixels(region);
  pixels.size_.fill(1);
  return pixels.bytes(graph);
}

/// Shorter along the axis where that costs least.
std::optional<Bands> Bands::smaller(const Graph& graph, bool keeps_rows) const {
  // Whole rows are contiguous, so an outer axis is cut until an inner one is this much cheaper.
  constexpr double clear_gain = 1.04;
  std::optional<Bands> best;
  for (std::size_t axis = Region::axis_count; axis-- > (keeps_rows ? 1 : 0);) {
    if (size_[axis] == 1) continue;
    Bands cut = *this;
    cut.size_[axis] = size_[axis] > 64 ? round_up(size_[axis] * 3 / 4, 16) : size_[axis] * 3 / 4;
    if (!best || cut.bytes_per_pixel(graph) * clear_gain < best->bytes_per_pixel(graph)) best = cut;
  }
  return best;
}

std::size_t Bands::bytes(const Graph& graph) const {
  // No band has more halo than one in the middle of the image.
  Region middle = Region::whole(graph.output());
  for (std::size_t axis = 0; axis < Region::axis_count; ++axis)
    middle.axes[axis] = {static_cast<Index>((middle.axes[axis].size - size_[axis]) / 2), size_[axis]};
  return graph.device_bytes(middle);
}

double Bands::bytes_per_pixel(const Graph& graph) const {
  return static_cast<double>(bytes(graph)) / static_cast<double>(size_[0] * size_[1] * size_[2] * size_[3]);
}

std::size_t Bands::count() const {
  std::size_t all = 1;
  for (std::size_t axis = 0; axis < Region::axis_count; ++axis)
    all *= divide_up(region_.axes[axis].size, size_[axis]);
  return all;
}

Region Bands::operator[](std::size_t index) const {
  Region band;
  for (std::size_t axis = 0; axis < Region::axis_count; ++axis) {
    const Region::Interval& all = region_.axes[axis];
    const std::size_t along = divide_up(all.size, size_[axis]);
    const std::size_t offset = index % along * size_[axis];
    band.axes[axis] = {all.begin + static_cast<Index>(offset), std::min(size_[axis], all.size - offset)};
    index /= along;
  }
  return band;
}

}  // namespace clfilter::detail
