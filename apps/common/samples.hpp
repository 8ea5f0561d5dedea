// The comparison of two images.
#pragma once

#include <clfilter/clfilter.hpp>
#include <clfilter/seeded.hpp>

namespace clfilter::apps {

using seeded::random_image;
using seeded::random_kernel;

/// How two images of one shape differ. All NaNs are equal, and so are both zeros.
struct Difference {
  std::size_t samples = 0;
  double largest = 0;
  std::size_t x = 0;  ///< Where the first is.
  std::size_t y = 0;
  int channel = 0;
  std::array<double, 2> values{};  ///< Its two values.
  /// The distance in units of the last place: of the first, and the largest. Infinite between a number and
  /// NaN.
  double ulps = 0;
  double most_ulps = 0;
};

/// Two samples that differ are close if they are within either.
struct Tolerance {
  double ulps = 0;
  double distance = 0;
};

/// Sample k of a row.
double sample_at(const std::byte* row, SampleType type, std::size_t k);

bool is_all_nan(const Image& image);

/// Samples that are close do not count. `on_each` gets the place of each that does.
Difference compare(const Image& a, const Image& b, const Tolerance& tolerance = {},
                   const std::function<void(std::size_t)>& on_each = {});
/// Sixteen hex digits, equal for images that compare() finds equal.
std::string hash_of(const Image& image);
/// Eight hex digits.
std::string fingerprint_of(std::string_view bytes);

}  // namespace clfilter::apps
