// Finds the crests of an image's slopes (cl/edges/canny.cl).

#include "methods/objects/launching.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
void thin_on_host(Host& host, Real low, Real high, std::span<const HostChannel> views) {
  const Shape& shape = views[0].shape();
  const Index across = shape.channels;
  const Index down = views[0].view.stride() / static_cast<Index>(sizeof(Real));
  for_each_row<std::uint32_t>(&host, shape, 64, [&](std::size_t row, std::uint32_t* edges) {
    const auto row_of = [&](std::size_t k) { return reinterpret_cast<const Real*>(any_row(views[k].view, row)); };
    const Real* sizes = row_of(0);
    const Real* x_slopes = row_of(1);
    const Real* y_slopes = row_of(2);
    std::fill_n(edges, shape.width, device_code::NO_EDGE);
    const bool is_inner = row % shape.height > 0 && row % shape.height + 1 < shape.height;
    for (Index x = 1, end = is_inner ? static_cast<Index>(shape.width) - 1 : 0; x < end; ++x) {
      const Index at = x * across;
      if (sizes[at] >= low) edges[x] = device_code::edge_at(sizes + at, across, down, x_slopes[at], y_slopes[at], low, high);
    }
    views[3].write(row, edges);
  });
}

}  // namespace

void emit_thinning(Lowering& lowering, double low, double high, std::span<const Channel> channels) {
  const Shape& shape = channels[0].shape();
  if (!suits_programs(lowering, shape)) {
    return on_host_with(lowering, "thinning", channels, true, [&](Host& host, std::span<const HostChannel> views) {
      visit_real(shape.type, [&]<class Real>(Real) { thin_on_host(host, static_cast<Real>(low), static_cast<Real>(high), views); });
    });
  }
  Arguments arguments = sides_of(shape, shape.type);
  for (const Channel& input : channels.first(3)) add_channel(arguments, input);
  launch_for_pixels(lowering, object_source(lowering, "thin_edges", {"edges/canny.cl", "edges/thin.cl"}), shape, 128,
                    add_channel(arguments.real(low).real(high), channels[3]), shape.type);
}

}  // namespace clfilter::detail
