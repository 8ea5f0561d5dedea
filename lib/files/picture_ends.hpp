// Finds where a PNG, a JPEG or a binary PGM or PPM ends, without decoding it, and without reading on where
// that can be avoided: the next picture of a video may not have been made yet.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace clfilter::detail {

/// Gives the bytes from the picture's first on. They are at least as many as are asked for, unless the stream
/// has ended.
using FirstBytes = std::function<std::string_view(std::size_t)>;

inline bool may_be_a_frame(std::string_view start) {
  return start.starts_with("\x89PNG") || start.starts_with("\xFF\xD8\xFF") || start.starts_with("P5") ||
         start.starts_with("P6");
}

/// Nothing for another format, and for a picture whose end is unclear.
std::optional<std::size_t> length_of_picture(const FirstBytes& first_bytes);

/// Whether the first picture in a JPEG file is complete, whatever follows it.
bool is_whole_jpeg(std::string_view file);

}  // namespace clfilter::detail
