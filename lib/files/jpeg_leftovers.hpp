// Tells padding in a JPEG from damage.
//
// libjpeg skips the bytes that are left between the end of the coded pixels and the next marker. Scanners and
// cameras put padding there. But damaged data also ends too early, and then the pixels are wrong.
#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

/// Where the next marker starts, from `at` on, or the file's size.
std::size_t next_jpeg_marker(Bytes file, std::size_t at);

/// Throws unless the bytes from each of `positions` up to the next marker are padding. A position is where
/// the decoder stood when it had all the pixels of a stretch. `scan_start` is where the first scan's data
/// starts.
void require_padding(Bytes file, std::size_t scan_start, std::span<const std::size_t> positions,
                     Warnings& warnings);

}  // namespace clfilter::detail
