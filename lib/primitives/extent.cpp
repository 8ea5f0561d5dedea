#include "primitives/extent.hpp"

namespace clfilter::detail {

Extent extent_on_host(ConstView image) {
  Extent extent;
  const std::size_t channels = image.shape().channels;
  std::vector<double> values(piece_pixels * channels);
  for_each_piece(image.shape(), [&](const Rect& piece, double) {
    read_row(image.crop(piece), 0, values.data());
    for (std::size_t x = 0; x < piece.width * channels; ++x) {
      if (std::isfinite(values[x])) extent.include({values[x], values[x]});
    }
  });
  return extent;
}

}  // namespace clfilter::detail
