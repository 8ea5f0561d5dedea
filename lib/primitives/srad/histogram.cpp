#include "primitives/srad/histogram.hpp"

#include <numeric>

namespace clfilter::detail {
namespace {

/// A float's bits below these tell the values of a bin apart.
constexpr int bits_within_bin = 19;

}  // namespace

void Histogram::include(const Histogram& other) {
  for (std::size_t bin = 0; bin < bins; ++bin) counts[bin] += other.counts[bin];
}

double Histogram::median() const {
  double left = static_cast<double>(std::reduce(counts.begin(), counts.end())) / 2;
  for (std::uint32_t bin = 0; bin < bins && left > 0; left -= static_cast<double>(counts[bin++])) {
    const auto count = static_cast<double>(counts[bin]);
    if (left <= count)
      return std::bit_cast<float>(((first_bin + bin) << bits_within_bin) +
                                  static_cast<std::uint32_t>(std::ldexp(left / count, bits_within_bin)));
  }
  return 0;
}

void count_variations_on_host(ConstView image, PerChannel<Histogram>& histograms) {
  const std::size_t channels = image.shape().channels;
  std::vector<float> values(piece_pixels * channels);
  for_each_piece(image.shape(), [&](const Rect& piece, double) {
    read_row(image.crop(piece), 0, values.data());
    for (std::size_t x = 0; x < piece.width * channels; ++x) {
      const std::uint32_t bin =
          (std::bit_cast<std::uint32_t>(values[x]) >> bits_within_bin) - Histogram::first_bin;
      if (bin < Histogram::bins) ++histograms[piece.frame * channels + x % channels].counts[bin];
    }
  });
}

}  // namespace clfilter::detail
