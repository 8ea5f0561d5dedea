#include "primitives/alpha.hpp"

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

/// It works on one channel of a piece at a time, with a pixel in each lane.
template <class Real>
class AlphaWorker {
 public:
  void apply(std::size_t frames_each, const AlphaWork& work, const std::array<ConstView, 2>& inputs, View out,
             const Rect& piece) {
    const std::size_t channels = out.shape().channels;
    const std::size_t count = piece.width;
    Rect in_alpha = piece;
    in_alpha.frame += frames_each - 1 - piece.frame % frames_each;
    const auto read = [&](std::size_t k, const Rect& part) {
      loops_.read(inputs[k].shape().type, start_of(inputs[k], part),
                  pixels_[k].with_room_for(count * channels), count * channels);
    };
    const auto channel_of = [&](std::size_t k, std::size_t c, Cells<Real>& cells) {
      Real* row = cells.with_room_for(count);
      const Real* pixels = pixels_[k].data();
      for (std::size_t x = 0; x < count; ++x) row[x] = pixels[x * channels + c];
      return row;
    };
    std::array<const Real*, 2> alphas{};
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      read(k, in_alpha);
      alphas[k] = channel_of(k, channels - 1, alphas_[k]);
      if (frames_each > 1) read(k, piece);
    }
    const std::array numbers{static_cast<Real>(work.a), static_cast<Real>(work.b), static_cast<Real>(work.c)};
    Real* pixels = pixels_[0].data();
    for (std::size_t c = 0; c < channels; ++c) {
      Real* colours = channel_of(0, c, colours_[0]);
      loops_.after_alpha(static_cast<int>(work.action),
                         {colours, alphas[0], channel_of(1, c, colours_[1]), alphas[1]}, numbers,
                         c == channels - 1 && piece.frame == in_alpha.frame, colours, count);
      for (std::size_t x = 0; x < count; ++x) pixels[x * channels + c] = colours[x];
    }
    loops_.write(out.shape().type, pixels, start_of(out, piece), count * channels);
  }

 private:
  const RealLoops<Real>& loops_ = real_loops<Real>();
  std::array<Cells<Real>, 2> pixels_, alphas_, colours_;
};

}  // namespace

void alpha_on_host(Host& host, SampleType real, std::size_t frames_each, const AlphaWork& work, ConstView in,
                   ConstView second, View out) {
  visit_real(real, [&]<class Real>(Real) {
    share_pieces<AlphaWorker<Real>>(host, out.shape(), 64, [&](AlphaWorker<Real>& worker, const Rect& piece) {
      worker.apply(frames_each, work, {in, second}, out, piece);
    });
  });
}

}  // namespace clfilter::detail
