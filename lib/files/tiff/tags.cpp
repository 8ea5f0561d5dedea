#include "files/tiff/tags.hpp"

#include "files/exif.hpp"
#include "files/gdal.hpp"
#include "files/tiff/imagej.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr std::uint32_t geo_keys_tag = 34735, geo_text_tag = 34737, gdal_metadata_tag = 42112,
                        nodata_tag = 42113;

constexpr std::array geo_number_tags{
    std::pair(33550U, &Georeference::pixel_scale), std::pair(33922U, &Georeference::tie_points),
    std::pair(34264U, &Georeference::transformation), std::pair(34736U, &Georeference::double_parameters),
    std::pair(50844U, &Georeference::rational_polynomials)};

/// Texts that stay true, beside those of EXIF.
constexpr std::array<std::uint16_t, 3> copied_text_tags{TIFFTAG_DOCUMENTNAME, TIFFTAG_PAGENAME,
                                                        TIFFTAG_HOSTCOMPUTER};

/// Whether the metadata holds a tag, or the tag says only how the old file stored its pixels.
bool is_accounted_for(std::uint32_t tag) {
  constexpr std::uint32_t lerc_parameters_tag = 50674;
  constexpr std::array<std::uint32_t, 19> others{
      geo_keys_tag,       geo_text_tag,       gdal_metadata_tag,    nodata_tag,
      imagej_sizes_tag,   imagej_entries_tag, Exif::camera_tag,     Exif::gps_tag,
      TIFFTAG_ICCPROFILE, TIFFTAG_XMLPACKET,  TIFFTAG_RICHTIFFIPTC, TIFFTAG_YCBCRCOEFFICIENTS,
      TIFFTAG_INKSET,     TIFFTAG_DOTRANGE,   TIFFTAG_OSUBFILETYPE, TIFFTAG_PREDICTOR,
      TIFFTAG_JPEGTABLES, TIFFTAG_PAGENUMBER, lerc_parameters_tag};
  return std::ranges::count(others, tag) + std::ranges::count(Exif::text_tags, tag) +
             std::ranges::count(copied_text_tags, tag) +
             std::ranges::count(geo_number_tags, tag, [](const auto& entry) { return entry.first; }) >
         0;
}

void name_other_tags(const Tiff& tiff, Metadata& metadata) {
  std::vector<std::uint32_t> tags = tiff.other_tags();
  if (tiff.get<float>(TIFFTAG_XPOSITION) != 0 || tiff.get<float>(TIFFTAG_YPOSITION) != 0)
    tags.insert(tags.end(), {TIFFTAG_XPOSITION, TIFFTAG_YPOSITION});
  std::erase_if(tags, is_accounted_for);
  std::string list;
  for (const std::uint32_t tag : tags) {
    const std::string_view name = TIFFFieldName(TIFFFieldWithTag(tiff, tag));
    list += cat(list.empty() ? "" : ", ", tag, name.starts_with("Tag ") ? "" : cat(" (", name, ")"));
  }
  if (!list.empty()) metadata.not_held.push_back(cat(tags.size() == 1 ? "the tag " : "the tags ", list));
}

std::optional<Georeference> georeference_of(const Tiff& tiff) {
  Georeference geo{.keys = tiff.items<std::uint16_t>(geo_keys_tag, TIFF_SHORT),
                   .text_parameters = tiff.text(geo_text_tag)};
  for (const auto& [tag, member] : geo_number_tags) geo.*member = tiff.items<double>(tag, TIFF_DOUBLE);
  return geo != Georeference{} ? std::optional(geo) : std::nullopt;
}

}  // namespace

void read_tags(const Tiff& tiff, const Shape& shape, Metadata& metadata, Warnings& warnings) {
  metadata.profile = tiff.items<std::byte>(TIFFTAG_ICCPROFILE, TIFF_UNDEFINED);
  metadata.xmp = as_text(tiff.items<std::byte>(TIFFTAG_XMLPACKET, TIFF_BYTE));
  metadata.iptc = as_text(tiff.items<std::byte>(TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED));
  for (const std::uint16_t tag : copied_text_tags) {
    if (std::string text = tiff.text(tag); !text.empty()) metadata.tiff_texts[tag] = std::move(text);
  }
  if (const std::string nodata = tiff.text(nodata_tag); !trim(nodata).empty()) {
    metadata.nodata = gdal_number(nodata);
    if (!metadata.nodata)
      warnings.push_back(
          cat("the TIFF's no-data value ", in_quotes(nodata), " is no number, and was passed over"));
  }
  metadata.georeference = georeference_of(tiff);
  read_gdal_tag(tiff.text(gdal_metadata_tag), shape, metadata);
  set_resolution(metadata, resolution_of(tiff));
  name_other_tags(tiff, metadata);
}

std::string place_of_page(const Tiff& tiff) {
  std::string place = tiff.text(nodata_tag);
  for (const auto& [tag, member] : geo_number_tags) {
    for (const double number : tiff.items<double>(tag, TIFF_DOUBLE)) place += cat(" ", number);
  }
  return place;
}

std::string length_unit_of(const Resolution& resolution) {
  if (resolution.unit == Resolution::Unit::centimetre) return "cm";
  return resolution.unit == Resolution::Unit::inch && resolution.x != 72 && resolution.x != 1 ? "inch" : "";
}

Resolution resolution_of(const Tiff& tiff) {
  const int unit = tiff.get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  return {tiff.get<float>(TIFFTAG_XRESOLUTION), tiff.get<float>(TIFFTAG_YRESOLUTION),
          unit == RESUNIT_INCH         ? Resolution::Unit::inch
          : unit == RESUNIT_CENTIMETER ? Resolution::Unit::centimetre
                                       : Resolution::Unit::none};
}

void write_tags(Tiff& tiff, Output& output, const Metadata& metadata, bool has_description,
                bool with_calibration) {
  const auto set_text = [&](std::uint32_t tag, const std::string& text) {
    if (!text.empty()) tiff.set_items(tag, TIFF_ASCII, text.c_str(), text.size() + 1);
  };
  const auto set_items = [&](std::uint32_t tag, TIFFDataType type, const auto& items) {
    if (!items.empty()) tiff.set_items(tag, type, items.data(), items.size());
  };
  set_items(TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, metadata.profile);
  if (metadata.nodata) set_text(nodata_tag, as_gdal_number(*metadata.nodata));
  set_items(TIFFTAG_XMLPACKET, TIFF_BYTE, metadata.xmp);
  set_items(TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED, metadata.iptc);
  for (const auto& [tag, text] : metadata.tiff_texts) set_text(tag, text);
  set_text(gdal_metadata_tag, gdal_tag_for(metadata, with_calibration));
  if (const auto& geo = metadata.georeference) {
    for (const auto& [tag, member] : geo_number_tags) set_items(tag, TIFF_DOUBLE, (*geo).*member);
    set_items(geo_keys_tag, TIFF_SHORT, geo->keys);
    set_text(geo_text_tag, geo->text_parameters);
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
