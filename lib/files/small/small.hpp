// The build with CLFILTER_CODECS=stb, in which the files of this folder take the place of those that need a
// library.
#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

[[noreturn]] void refuse_in_small_build(std::string_view what);

/// Of a PNG or a JPEG, with the samples and channels that the file has.
Shape shape_by_stb(std::string_view file);
/// The shape may have another count of channels.
void decode_by_stb(std::string_view file, const Shape& shape, std::byte* to);
std::string jpeg_by_stb(const Shape& shape, const std::byte* samples, int quality);

}  // namespace clfilter::detail
