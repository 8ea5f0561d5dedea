#include "primitives/patches.hpp"

#include "primitives/bordered.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
class PatchTileFilter {
 public:
  /// The area's frame counts whole pixels.
  void filter(const PatchMeans& means, ConstView in, View out, const Rect& area) {
    tiles_.resize(means.channels);
    std::vector<const Real*> colours;
    const auto plane_of = [&](int channel) {
      Rect plane = area;
      plane.frame = area.frame * means.channels + channel;
      return plane;
    };
    for (int c = 0; c < means.channels; ++c) {
      tiles_[c].read(in, means.around(), plane_of(c));
      if (c < means.colours) colours.push_back(tiles_[c].first);
    }
    const auto sides = [](Window window) { return std::array{window.width, window.height, window.depth}; };
    PatchTile<Real> tile{colours,
                         tiles_[0].pitch,
                         tiles_[0].slice_pitch,
                         sides(means.patch),
                         sides(means.search),
                         static_cast<Real>(means.gain),
                         means.has_gaps,
                         means.fills,
                         round_up(area.width, 16),
                         area.height,
                         nullptr};
    const std::size_t pitch = tile.cell_pitch();
    tile.cells = cells_.with_room_for(tile.rows_of_cells() * pitch);
    real_loops<Real>().compare_patches(tile);
    const Anchor centre = means.centre();
    for (int c = 0; c < means.channels; ++c) {
      for (std::size_t y = 0; y < area.height; ++y) {
        const Real* row = c < means.colours ? tile.cells + (c * area.height + y) * pitch
                                            : tiles_[c].row(y + centre.y) +
                                                  centre.z.value_or(0) * tile.slice_step + centre.x;
        real_loops<Real>().write(out.shape().type, row, start_of(out, plane_of(c), y), area.width);
      }
    }
  }

 private:
  std::vector<BorderedTile<Real>> tiles_;
  Cells<Real> cells_;
};

}  // namespace

void patch_means_on_host(Host& host, const PatchMeans& means, const Plane& in, const Plane& out) {
  const View image = host_view(in);
  const View result = host_view(out);
  Shape pixels = out.shape;
  pixels.frames /= means.channels;
  visit_real(means.real, [&]<class Real>(Real) {
    const TileNeeds needs{means.window(), sizeof(Real) * means.channels, means.work() * means.channels,
                          Window(128, 48)};
    for_each_tile<PatchTileFilter<Real>>(
        &host, pixels, needs,
        [&](PatchTileFilter<Real>& room, const Rect& tile) { room.filter(means, image, result, tile); });
  });
}

}  // namespace clfilter::detail
