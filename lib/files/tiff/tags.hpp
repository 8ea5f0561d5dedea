// The tags that a TIFF has beside its pixels and its stack.
#pragma once

#include "files/tiff/handle.hpp"

namespace clfilter::detail {

/// Of the handle's current page, which has the samples of `shape`. It names those that it does not hold.
void read_tags(const Tiff& tiff, const Shape& shape, Metadata& metadata, Warnings& warnings);
/// What the page says of where it lies and of its no-data value, to compare with other pages.
std::string place_of_page(const Tiff& tiff);

Resolution resolution_of(const Tiff& tiff);
/// "cm" or "inch". Empty for none, and for the 72 dpi that programs write when they know no size.
std::string length_unit_of(const Resolution& resolution);

/// Those tags, and EXIF. It comes before the page's pixels, because it appends EXIF's directories to
/// `output`.
void write_tags(Tiff& tiff, Output& output, const Metadata& metadata, bool has_description,
                bool with_calibration);

}  // namespace clfilter::detail
