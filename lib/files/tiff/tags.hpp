// The tags that a TIFF has beside its pixels and its stack.
#pragma once

#include "files/tiff/handle.hpp"

namespace clfilter::detail {

/// The profile, the no-data value and the georeference of the handle's current page.
void read_tags(const Tiff& tiff, Metadata& metadata, Warnings& warnings);
Resolution resolution_of(const Tiff& tiff);

/// Those three, and EXIF. It comes before the page's pixels, because it appends EXIF's directories to
/// `output`.
void write_tags(Tiff& tiff, Output& output, const Metadata& metadata, bool has_description);

}  // namespace clfilter::detail
