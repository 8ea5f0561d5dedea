// Images and weights that are the same on every machine, for examples, tests and benchmarks.
#pragma once

#include <clfilter/image.hpp>
#include <clfilter/kernel.hpp>

namespace clfilter::seeded {

/// Integers over their whole range, and floats in [0, 256).
Image random_image(const Shape& shape, unsigned seed);
/// Positive weights that sum to 1, and are not separable unless they are a single row or column.
Kernel random_kernel(Window size);

}  // namespace clfilter::seeded
