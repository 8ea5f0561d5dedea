#include <cstring>

#include "files/codecs.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

Image make_upright(Image image, int orientation) {
  if (orientation == 1) return image;
  const Shape& stored = image.shape();
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image upright(transposed ? with_size(stored, stored.height, stored.width) : stored);
  const std::size_t pixel = stored.pixel_bytes();
  for_each_piece(upright.shape(), [&](const Rect& piece, double) {
    for (std::size_t x = piece.x; x < piece.x + piece.width; ++x) {
      const std::size_t column = transposed ? piece.y : x;
      const std::size_t row = transposed ? x : piece.y;
      std::memcpy(upright.row(piece.y) + x * pixel,
                  image.row(from_bottom ? stored.height - 1 - row : row) +
                      (from_right ? stored.width - 1 - column : column) * pixel,
                  pixel);
    }
  });
  return upright;
}

}  // namespace clfilter::detail
