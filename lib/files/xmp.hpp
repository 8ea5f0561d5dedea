// XMP and IPTC, which hold a photograph's title, author and rights.
#pragma once

#include <string>
#include <string_view>

namespace clfilter::detail {

/// Without what filtering makes untrue: the orientation, the sizes, thumbnails, and pictures that follow in
/// the file.
std::string without_stale_xmp(const std::string& xmp);

// What a JPEG's segments for the two start with.
constexpr std::string_view jpeg_xmp_mark{"http://ns.adobe.com/xap/1.0/\0", 29};
constexpr std::string_view jpeg_photoshop_mark{"Photoshop 3.0\0", 14};

/// A JPEG has IPTC's records as one of Photoshop's resources.
std::string iptc_among(std::string_view resources);
std::string as_photoshop_resource(const std::string& iptc);

}  // namespace clfilter::detail
