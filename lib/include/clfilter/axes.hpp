// The letters that name an array's axes. X, Y and Z are filtered; C (channels) and T (time, or a batch) never
// are.
#pragma once

#include <clfilter/image.hpp>

#include <span>

namespace clfilter {

/// The letters for an array of these sizes, in capitals, the slowest axis first. Without `given` letters an
/// array is X, YX, or YXC with up to 4 channels. Throws InvalidArgument if they do not suit the array.
std::string axes_for(std::span<const std::size_t> sizes, std::string_view given = "");

/// The image that has an array's axes, which it holds in the order TZYXC.
Shape shape_for(std::span<const std::size_t> sizes, std::string_view axes, SampleType type);

/// The letters of the array that an image is written as: those that it was read with, and any others that it
/// needs.
std::string axes_of(const Shape& shape, const Metadata& metadata);

/// The size of an image along the axis with this letter.
std::size_t size_along(const Shape& shape, char axis);

}  // namespace clfilter
