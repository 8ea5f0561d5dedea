#include "primitives/channels.hpp"

#include <cstring>

namespace clfilter::detail {

void move_channels_on_host(Progress& progress, View interleaved, View apart, bool takes_apart) {
  const std::size_t channels = interleaved.shape().channels;
  const std::size_t size = size_of(apart.shape().type);
  for_each_piece(interleaved.shape(), [&](const Rect& piece, double done) {
    std::byte* pixels = interleaved.crop(piece).row(0);
    for (std::size_t c = 0; c < channels; ++c) {
      std::byte* samples = apart.slice(piece.z, piece.frame * channels + c).row(piece.y) + piece.x * size;
      for (std::size_t x = 0; x < piece.width; ++x) {
        std::byte* one = samples + x * size;
        std::byte* among_others = pixels + (x * channels + c) * size;
        std::memcpy(takes_apart ? one : among_others, takes_apart ? among_others : one, size);
      }
    }
    progress.advance(static_cast<double>(piece.width * channels), done);
  });
}

}  // namespace clfilter::detail
