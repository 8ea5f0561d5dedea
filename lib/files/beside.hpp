// The files that lie beside an image and describe it: a world file, and GDAL's .aux.xml, .msk and .ovr.
#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

/// Adds what they say. As in GDAL, the .aux.xml file goes before the image's own tags, and the others after.
void read_files_beside(const std::filesystem::path& image, const Shape& shape, Metadata& metadata);

/// Whether they give it a position.
bool is_placed_from_beside(const std::filesystem::path& image);

/// For an image that has just been written. It removes GDAL's files, which described the old one, and writes
/// what the metadata had from such files and the image itself cannot hold.
void replace_files_beside(const std::filesystem::path& image, Format format, const Shape& shape,
                          const Metadata& metadata, const Warn& warn);

}  // namespace clfilter::detail
