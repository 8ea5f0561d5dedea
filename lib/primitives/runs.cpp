#include "primitives/runs.hpp"

namespace clfilter::detail {

void find_run_ends_on_host(ConstView image, const RunEndVisitor& visit) {
  const std::size_t channels = image.shape().channels;
  std::vector<double> values(piece_pixels * channels);
  for_each_piece(image.shape(), [&](const Rect& piece, double) {
    read_row(image.crop(piece), 0, values.data());
    const std::size_t length = piece.width * channels;
    for (std::size_t k = 0; k < length; ++k) {
      const double value = values[k];
      if (value == 0 || std::isnan(value)) continue;
      const bool is_first = k < channels || values[k - channels] != value;
      const bool is_last = k + channels >= length || values[k + channels] != value;
      if (is_first || is_last)
        visit({piece.x + k / channels, piece.y, piece.z, piece.frame, static_cast<int>(k % channels), value,
               is_first, is_last});
    }
  });
}

}  // namespace clfilter::detail
