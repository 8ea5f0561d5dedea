// GDAL's metadata, which is XML: in a tag of a TIFF, or in a file beside any image.
#pragma once

#include <clfilter/image.hpp>

namespace clfilter::detail {

/// A number in any spelling that GDAL reads, such as -1.#INF or -9999,0.
std::optional<double> gdal_number(std::string_view text);
std::string as_gdal_number(double value);

/// Each adds to the metadata of an image of this shape. The second replaces what the first has said.
void read_gdal_tag(const std::string& xml, const Shape& shape, Metadata& metadata);
void read_gdal_file(const std::string& xml, const Shape& shape, Metadata& metadata);

/// Each is empty if there is nothing to say.
std::string gdal_tag_for(const Metadata& metadata, bool with_calibration);
/// `with_bands` adds the no-data value and the calibration, for a format that cannot hold them itself.
std::string gdal_file_for(const Metadata& metadata, int channels, bool with_bands);

/// Keeps what the tag and the file have said of these bands, in this order, and forgets the others.
void keep_gdal_bands(Metadata& metadata, const std::vector<int>& bands);

/// What GDAL calls the bands' descriptions. A band without one has an empty name, or none.
std::vector<std::string> gdal_band_names(const Metadata& metadata);

}  // namespace clfilter::detail
