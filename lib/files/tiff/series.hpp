// Which of a TIFF's pages make up the image that is read.
#pragma once

#include "files/tiff/page.hpp"
#include "files/tiff/stack.hpp"

namespace clfilter::detail {

struct TiffSeries {
  /// In the order of the stack's axes. Where there is one and the stack has more, their pixels follow its
  /// own.
  std::vector<TiffPage> pages;
  PageStack stack;
  std::optional<TiffPage> mask{};
};

/// Passes over the smaller copies of a pyramid and thumbnails. Throws if the file has several images, and the
/// request names none. It adds the hyperstack to the metadata, and leaves the handle at the image's first
/// page.
TiffSeries find_series(Tiff& tiff, std::size_t file_size, const Request& request, Metadata& metadata,
                       Warnings& warnings);

}  // namespace clfilter::detail
