// Which samples of an image its metadata marks as missing.
#pragma once

#include <clfilter/image.hpp>

namespace clfilter {

/// Whether any sample of this type could be.
bool marks_missing(const Metadata& metadata, SampleType type);

/// Says that none is.
void clear_missing(Metadata& metadata);

/// The samples as f32, or as f64 where that is needed to hold them, with NaN for the missing ones.
/// `first_row` is the place of these rows in the image that the metadata describes. Alpha is never missing.
Image with_missing_as_nan(ConstView rows, const Metadata& metadata, std::size_t first_row = 0);

}  // namespace clfilter
