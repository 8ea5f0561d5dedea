#include <cstring>

#include "files/codecs.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

int exif_orientation(Bytes exif) {
  constexpr std::string_view mark{"Exif\0\0", 6};
  const Bytes tiff = exif.subspan(as_text(exif).starts_with(mark) ? mark.size() : 0);
  const bool big_endian = as_text(tiff).starts_with("MM");
  if (tiff.size() < 8 || (!big_endian && !as_text(tiff).starts_with("II"))) return 1;
  const auto word = [&](std::size_t at) {
    return at + 2 <= tiff.size() ? read_number<std::uint16_t>(tiff, at, big_endian) : 0;
  };

  // The first directory is a count, and entries of a tag, a type, a count and a value.
  constexpr int orientation_tag = 0x0112;
  constexpr int long_type = 4;
  const std::size_t directory = read_number<std::uint32_t>(tiff, 4, big_endian);
  for (std::size_t entry = directory + 2, left = word(directory); left > 0; entry += 12, --left) {
    if (word(entry) != orientation_tag) continue;
    const int value = word(entry + (big_endian && word(entry + 2) == long_type ? 10 : 8));
    return value >= 1 && value <= 8 ? value : 1;
  }
  return 1;
}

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
