#include "files/tiff/tags.hpp"

#include <pugixml.hpp>

#include <sstream>

#include "files/exif.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr std::uint32_t geo_keys_tag = 34735, geo_text_tag = 34737, gdal_metadata_tag = 42112,
                        nodata_tag = 42113;

constexpr std::array geo_number_tags{
    std::pair(33550U, &Georeference::pixel_scale), std::pair(33922U, &Georeference::tie_points),
    std::pair(34264U, &Georeference::transformation), std::pair(34736U, &Georeference::double_parameters),
    std::pair(50844U, &Georeference::rational_polynomials)};

/// GDAL's statistics and its notes on the old file's layout would be stale.
std::string without_stale_items(const std::string& xml) {
  pugi::xml_document document;
  if (!document.load_string(xml.c_str())) return "";
  pugi::xml_node root = document.document_element();
  for (pugi::xml_node item = root.first_child(); !item.empty();) {
    const pugi::xml_node seen = std::exchange(item, item.next_sibling());
    if (std::string_view(seen.attribute("name").value()).starts_with("STATISTICS_") ||
        std::string_view(seen.attribute("domain").value()) == "IMAGE_STRUCTURE")
      root.remove_child(seen);
  }
  std::ostringstream text;
  if (!root.first_child().empty()) root.print(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace

void read_tags(const Tiff& tiff, Metadata& metadata, Warnings& warnings) {
  metadata.profile = tiff.items<std::byte>(TIFFTAG_ICCPROFILE, TIFF_UNDEFINED);
  if (const std::string nodata = tiff.text(nodata_tag); !nodata.empty()) {
    metadata.nodata = to_number<double>(trim(nodata));
    if (!metadata.nodata)
      warnings.push_back(
          cat("the TIFF's no-data value ", in_quotes(nodata), " is no number, and was passed over"));
  }
  Georeference geo{.keys = tiff.items<std::uint16_t>(geo_keys_tag, TIFF_SHORT),
                   .text_parameters = tiff.text(geo_text_tag),
                   .gdal_metadata = without_stale_items(tiff.text(gdal_metadata_tag))};
  for (const auto& [tag, member] : geo_number_tags) geo.*member = tiff.items<double>(tag, TIFF_DOUBLE);
  if (geo != Georeference{}) metadata.georeference = std::move(geo);
}

Resolution resolution_of(const Tiff& tiff) {
  const int unit = tiff.get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  return {tiff.get<float>(TIFFTAG_XRESOLUTION), tiff.get<float>(TIFFTAG_YRESOLUTION),
          unit == RESUNIT_INCH         ? Resolution::Unit::inch
          : unit == RESUNIT_CENTIMETER ? Resolution::Unit::centimetre
                                       : Resolution::Unit::none};
}

void write_tags(Tiff& tiff, Output& output, const Metadata& metadata, bool has_description) {
  const auto set_text = [&](std::uint32_t tag, const std::string& text) {
    if (!text.empty()) tiff.set_items(tag, TIFF_ASCII, text.c_str(), text.size() + 1);
  };
  const auto set_items = [&](std::uint32_t tag, TIFFDataType type, const auto& items) {
    if (!items.empty()) tiff.set_items(tag, type, items.data(), items.size());
  };
  set_items(TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, metadata.profile);
  if (metadata.nodata) set_text(nodata_tag, std::isnan(*metadata.nodata) ? "nan" : cat(*metadata.nodata));
  if (const auto& geo = metadata.georeference) {
    for (const auto& [tag, member] : geo_number_tags) set_items(tag, TIFF_DOUBLE, (*geo).*member);
    set_items(geo_keys_tag, TIFF_SHORT, geo->keys);
    set_text(geo_text_tag, geo->text_parameters);
    set_text(gdal_metadata_tag, geo->gdal_metadata);
  }

  const Exif exif = Exif::from_block(metadata.exif);
  for (const std::uint16_t tag : Exif::text_tags) {
    if (tag != Exif::description_tag || !has_description) set_text(tag, exif.text(tag));
  }
  for (const std::uint16_t tag : {Exif::camera_tag, Exif::gps_tag}) {
    const std::uint64_t offset = output.size();
    output.append(as_bytes(exif.for_tiff(tag, offset, TIFFIsBigTIFF(tiff) != 0)));
    if (output.size() > offset) tiff.set(tag, offset);
  }
}

}  // namespace clfilter::detail
