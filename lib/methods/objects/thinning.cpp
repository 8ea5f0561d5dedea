// Finds the crests of an image's slopes (cl/edges/canny.cl).

#include "methods/objects/launching.hpp"

namespace clfilter::detail {
namespace {

/// A tile's samples and slopes, with two more pixels on each side.
template <class Real>
class TileOfSlopes {
 public:
  void fill(const HostChannel& in, const Rect& tile, std::span<const Real> gains) {
    const Shape& shape = in.shape();
    const auto nearest = [](std::size_t place, std::size_t size) {
      return std::clamp<std::size_t>(place, rim, size + rim - 1) - rim;
    };
    pitch_ = tile.width + 2 * rim;
    for (Cells<Real>& list : lists_) list.with_room_for(pitch_ * (tile.height + 2 * rim) + 2);
    for (std::size_t row = 0; row < tile.height + 2 * rim; ++row) {
      const std::size_t y = nearest(tile.y + row, shape.height);
      const Real* from =
          reinterpret_cast<const Real*>(start_of(in.view, {0, y, 0, 0, tile.z, 1, tile.frame}));
      Real* to = at(samples, row);
      const auto gained = [&, of_row = gains[shape.width + y], step = shape.channels](std::size_t x) {
        return from[x * step] * gains[x] * of_row;
      };
      for (std::size_t x = 0; x < tile.width; ++x) to[rim + x] = gained(tile.x + x);
      for (const std::size_t x : {std::size_t{0}, rim - 1, pitch_ - rim, pitch_ - 1})
        to[x] = gained(nearest(tile.x + x, shape.width));
    }
    real_loops<Real>().slopes(at(samples, 1), pitch_, at(x_slopes, 1), at(y_slopes, 1), at(sizes, 1),
                              pitch_ * (tile.height + 2));
  }

  void write_edges(const HostChannel& out, const Rect& tile, Real low, Real high) {
    const Shape& shape = out.shape();
    edges_.resize(tile.width);
    for (std::size_t y = 0; y < tile.height; ++y) {
      const Real* size = at(sizes, y + rim) + rim;
      const Real* x_slope = at(x_slopes, y + rim) + rim;
      const Real* y_slope = at(y_slopes, y + rim) + rim;
      std::ranges::fill(edges_, device_code::NO_EDGE);
      const bool is_inner = tile.y + y > 0 && tile.y + y + 1 < shape.height;
      for (std::size_t x = tile.x == 0 ? 1 : 0,
                       end = is_inner ? std::min(tile.width, shape.width - 1 - tile.x) : 0;
           x < end; ++x) {
        if (size[x] >= low)
          edges_[x] =
              device_code::edge_at(size + x, static_cast<Index>(pitch_), x_slope[x], y_slope[x], low, high);
      }
      out.crop(tile).write(y, edges_.data());
    }
  }

 private:
  static constexpr std::size_t rim = 2;
  enum List { samples, x_slopes, y_slopes, sizes };

  Real* at(List list, std::size_t row) { return lists_[list].data() + 1 + row * pitch_; }

  std::size_t pitch_ = 0;
  std::array<Cells<Real>, 4> lists_;
  std::vector<std::uint32_t> edges_;
};

template <class Real>
void thin_on_host(Host& host, Real low, Real high, const std::vector<Real>& gains,
                  std::span<const HostChannel> views) {
  for_each_tile<TileOfSlopes<Real>>(&host, views[0].shape(), {.work = 64, .size = Window(1024, 32)},
                                    [&](TileOfSlopes<Real>& room, const Rect& tile) {
                                      room.fill(views[0], tile, gains);
                                      room.write_edges(views[1], tile, low, high);
                                    });
}

}  // namespace

void emit_thinning(Lowering& lowering, double low, double high, std::span<const double> gains,
                   std::span<const Channel> channels) {
  const Shape& shape = channels[0].shape();
  const SampleType real = shape.type;
  if (!suits_programs(lowering, shape)) {
    return on_host_with(lowering, "thinning", channels, true,
                        [&](Host& host, std::span<const HostChannel> views) {
                          visit_real(real, [&]<class Real>(Real) {
                            thin_on_host(host, static_cast<Real>(low), static_cast<Real>(high),
                                         std::vector<Real>(gains.begin(), gains.end()), views);
                          });
                        });
  }
  const auto source = [&](const char* entry, const char* file, std::span<const Channel> own) {
    return object_source(lowering, entry, {"common/functions.cl", "edges/canny.cl", file}, own);
  };
  const auto gain_list = lowering.upload(gains, real);
  Arguments slopes = sides_of(shape, real);
  Arguments thinning = sides_of(shape, real);
  add_channel(slopes, channels[0]).buffer(gain_list);
  std::array<std::shared_ptr<Buffer>, 3> lists;
  for (std::shared_ptr<Buffer>& list : lists) {
    list = lowering.allocate(pixels_of(shape) * size_of(real));
    slopes.buffer(list);
    thinning.buffer(list);
  }
  launch_for_pixels(lowering, source("write_slopes", "edges/slopes.cl", {}), shape, 64, slopes, real);
  launch_for_pixels(lowering, source("thin_edges", "edges/thin.cl", channels.last(1)), shape, 64,
                    add_channel(thinning.real(low).real(high), channels[1]), real);
}

}  // namespace clfilter::detail
