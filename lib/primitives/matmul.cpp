#include "primitives/matmul.hpp"

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
struct ProductRoom {
  Cells<Real> columns, sums;
  std::vector<WeightedTap<Real>> taps;
};

}  // namespace

// A row of the product is a weighted sum of the rows of `b`. A tile copies its columns of those, so that they
// stay in cache.
void matmul_on_host(Host& host, ConstView a, ConstView b, View out) {
  const std::size_t inner = b.shape().height;
  visit_real(out.shape().type, [&]<class Real>(Real) {
    const TileNeeds needs{.work = static_cast<double>(inner), .size = Window(256 / sizeof(Real), 256)};
    for_each_tile<ProductRoom<Real>>(
        &host, out.shape(), needs, [&](ProductRoom<Real>& room, const Rect& tile) {
          Real* columns = room.columns.with_room_for(inner * tile.width);
          Real* sums = room.sums.with_room_for(tile.width);
          for (std::size_t k = 0; k < inner; ++k)
            std::copy_n(b.row<Real>(k) + tile.x, tile.width, columns + k * tile.width);
          room.taps.resize(inner);
          for (std::size_t y = tile.y; y < tile.y + tile.height; ++y) {
            for (std::size_t k = 0; k < inner; ++k)
              room.taps[k] = {static_cast<Index>(k * tile.width), a.row<Real>(y)[k]};
            real_loops<Real>().sum(columns, room.taps, sums, tile.width, false);
            std::copy_n(sums, tile.width, out.row<Real>(y) + tile.x);
          }
        });
  });
}

}  // namespace clfilter::detail
