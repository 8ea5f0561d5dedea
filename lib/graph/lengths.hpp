// Settings with a unit of length, such as "gaussian:1.5um". They stay text until a plan knows the size of a
// pixel.
#pragma once

#include <clfilter/descriptors.hpp>

#include "values/spacing.hpp"

namespace clfilter::detail {

/// The same text in pixels, with a number for each axis. Throws if a size that it needs is not known.
std::string in_pixels(const Parameter& parameter, const std::string& text, const Spacing& spacing,
                      const Shape& shape);

}  // namespace clfilter::detail
