#include "files/xmp.hpp"

#include "files/bytes.hpp"
#include "files/xml.hpp"

namespace clfilter::detail {
namespace {

bool is_stale_property(std::string_view name) {
  constexpr std::array starts{"tiff:Orientation",
                              "tiff:ImageWidth",
                              "tiff:ImageLength",
                              "exif:PixelXDimension",
                              "exif:PixelYDimension",
                              "xmp:Thumbnails",
                              "xap:Thumbnails",
                              "xmpNote:",
                              "Container:",
                              "GCamera:",
                              "GDepth:",
                              "GImage:",
                              "hdrgm:"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

}  // namespace

std::string without_stale_xmp(const std::string& xmp) {
  pugi::xml_document document;
  if (xmp.empty() || !document.load_string(xmp.c_str(), pugi::parse_default | pugi::parse_pi)) return xmp;
  bool has_changed = false;
  for (pugi::xml_node description :
       children_named(document.child("x:xmpmeta").child("rdf:RDF"), "Description")) {
    for (pugi::xml_attribute next = description.first_attribute(); !next.empty();) {
      const pugi::xml_attribute seen = std::exchange(next, next.next_attribute());
      if (is_stale_property(seen.name())) has_changed |= description.remove_attribute(seen);
    }
    has_changed |=
        remove_children(description, [](pugi::xml_node child) { return is_stale_property(child.name()); });
  }
  return has_changed ? as_xml(document) : xmp;
}

}  // namespace clfilter::detail
