// Seeded images and weights that are the same on every machine, and their comparison.
#pragma once

#include <clfilter/clfilter.hpp>

namespace clfilter::apps {

/// Integers over their whole range, and floats in [0, 256).
Image random_image(const Shape& shape, unsigned seed);
/// Positive weights that sum to 1, and are not separable unless they are a single row or column.
Kernel random_kernel(Window size);

/// How two images of one shape differ. All NaNs are equal, and so are both zeros.
struct Difference {
  std::size_t samples = 0;
  double largest = 0;
  std::size_t x = 0;  ///< Where the first is.
  std::size_t y = 0;
  int channel = 0;
};

Difference compare(const Image& a, const Image& b);
/// Sixteen hex digits, equal for images that compare() finds equal.
std::string hash_of(const Image& image);

}  // namespace clfilter::apps
