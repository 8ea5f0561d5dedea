#include "files/gdal.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <cmath>

#include "files/xml.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// In the order of a tie point, whose third number is always 0.
constexpr std::array control_point_attributes{"Pixel", "Line", "", "X", "Y", "Z"};

/// TIFF has no tag that says that samples are labels, so this item is clfilter's own.
constexpr const char* labels_item = "CLFILTER_LABELS";

std::vector<double> gdal_numbers(std::string text, char separator) {
  std::ranges::replace(text, separator, ' ');
  std::vector<double> numbers;
  for (const std::string_view word : split(text, ' ')) {
    if (const std::optional<double> number = gdal_number(word)) numbers.push_back(*number);
  }
  return numbers;
}

/// Takes a band's "scale", "offset" or "unittype", and says whether the name is one of those.
bool take_calibration(const std::string& name, std::size_t band, const char* text, const Shape& shape,
                      Metadata& metadata) {
  if (name != "scale" && name != "offset" && name != "unittype") return false;
  const std::size_t colours = colours_of(shape);
  if (band >= colours) return true;
  metadata.calibration.resize(colours);
  Calibration& channel = metadata.calibration[band];
  const double number = gdal_number(text).value_or(NAN);
  if (name == "unittype") channel.unit = text;
  if (name == "scale" && std::isnormal(number)) channel.scale = number;
  if (name == "offset" && std::isfinite(number)) channel.offset = number;
  return true;
}

/// Takes an item that marks missing pixels or labels. Says whether the item is to be dropped: those, and
/// statistics, which would be stale.
bool take_item(std::string_view name, const char* text, const Shape& shape, Metadata& metadata) {
  if (name == labels_item) return metadata.holds_labels = true;
  if (name != "NODATA_VALUES") return name.starts_with("STATISTICS_");
  // GDAL obeys it only if it has a value for each band.
  if (std::vector<double> values = gdal_numbers(text, ' '); std::ssize(values) == shape.channels)
    metadata.nodata_pixel = std::move(values);
  return true;
}

void take_items(pugi::xml_node parent, const Shape& shape, Metadata& metadata) {
  remove_children(parent, [&](pugi::xml_node list) {
    if (!has_name(list, "Metadata")) return has_name(list, "Histograms");
    remove_children(list, [&](pugi::xml_node item) {
      return take_item(item.attribute("key").value(), item.child_value(), shape, metadata);
    });
    return list.first_child().empty() ||
           std::string_view(list.attribute("domain").value()) == "IMAGE_STRUCTURE";
  });
}

void take_bands(pugi::xml_node root, const Shape& shape, Metadata& metadata) {
  std::vector<double> nodata(colours_of(shape), metadata.nodata.value_or(NAN));
  std::optional<double> first_nodata;
  for (const pugi::xml_node band : children_named(root, "PAMRasterBand")) {
    const std::size_t number = band.attribute("band").as_uint(1) - 1;
    take_items(band, shape, metadata);
    remove_children(band, [&](pugi::xml_node entry) {
      const std::string name = lower_case(entry.name());
      if (name != "nodatavalue") return take_calibration(name, number, entry.child_value(), shape, metadata);
      if (const auto value = gdal_number(entry.child_value()); value && number < nodata.size()) {
        nodata[number] = *value;
        first_nodata = first_nodata.value_or(*value);
      }
      return true;
    });
  }
  if (!first_nodata) return;
  metadata.nodata = first_nodata;
  const auto is_first = [&](double value) {
    return value == first_nodata || (std::isnan(value) && std::isnan(*first_nodata));
  };
  if (!std::ranges::all_of(nodata, is_first)) metadata.nodata_of_channels = std::move(nodata);
}

/// As GeoTIFF's tie points, each of six numbers. They leave the list, because they must move with the pixels.
std::vector<double> take_control_points(pugi::xml_node list) {
  std::vector<double> points;
  for (const pugi::xml_node point : list.children("GCP")) {
    for (const char* name : control_point_attributes) points.push_back(point.attribute(name).as_double());
  }
  list.remove_children();
  return points;
}

void add_control_points(pugi::xml_node list, const std::vector<double>& points) {
  for (std::size_t k = 0; k < points.size(); ++k) {
    const std::size_t place = k % control_point_attributes.size();
    if (place == 0) list.append_child("GCP");
    if (place != 2) set_attribute(list.last_child(), control_point_attributes[place], points[k]);
  }
}

void add_text(pugi::xml_node parent, const char* name, const std::string& text) {
  parent.append_child(name).text() = text.c_str();
}

void add_bands(pugi::xml_node root, const Metadata& metadata, int channels) {
  for (int c = 0; c < channels; ++c) {
    pugi::xml_node band = root.find_child_by_attribute("PAMRasterBand", "band", cat(c + 1).c_str());
    if (band.empty()) set_attribute(band = root.append_child("PAMRasterBand"), "band", c + 1);
    if (metadata.nodata) add_text(band, "NoDataValue", as_gdal_number(*metadata.nodata));
    if (c >= std::ssize(metadata.calibration)) continue;
    const auto& [scale, offset, unit] = metadata.calibration[c];
    add_text(band, "Offset", cat(offset));
    add_text(band, "Scale", cat(scale));
    if (!unit.empty()) add_text(band, "UnitType", unit);
  }
}

/// The band that an entry of the tag or of the file is about, counting from 0.
std::optional<int> band_of(pugi::xml_node entry) {
  if (has_name(entry, "PAMRasterBand")) return std::max(entry.attribute("band").as_int(), 0) - 1;
  return entry.attribute("sample").empty() ? std::nullopt : std::optional(entry.attribute("sample").as_int());
}

}  // namespace

void read_gdal_tag(const std::string& xml, const Shape& shape, Metadata& metadata) {
  pugi::xml_document document;
  if (!xml.empty() && !document.load_string(xml.c_str()))
    metadata.not_held.emplace_back("GDAL's tag, which is damaged");
  const pugi::xml_node root = document.document_element();
  remove_children(root, [&](pugi::xml_node item) {
    return take_calibration(lower_case(item.attribute("role").value()), item.attribute("sample").as_uint(),
                            item.child_value(), shape, metadata) ||
           take_item(item.attribute("name").value(), item.child_value(), shape, metadata) ||
           std::string_view(item.attribute("domain").value()) == "IMAGE_STRUCTURE";
  });
  if (!root.first_child().empty()) metadata.gdal_metadata = as_xml(root);
}

void read_gdal_file(const std::string& xml, const Shape& shape, Metadata& metadata) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size()))
    throw FileError("the .aux.xml file beside it is damaged; mend it, or remove it");
  pugi::xml_node root = document.child("PAMDataset");
  const auto georeference = [&]() -> Georeference& {
    return metadata.georeference ? *metadata.georeference : metadata.georeference.emplace();
  };
  if (const std::string system = root.child_value("SRS"); !system.empty())
    georeference().well_known_text = system;
  if (const std::vector<double> numbers = gdal_numbers(root.child_value("GeoTransform"), ',');
      numbers.size() == 6) {
    georeference().set_transform({numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]});
    georeference().is_from_beside = true;
  }
  root.remove_child("GeoTransform");
  if (pugi::xml_node list = root.child("GCPList"); !list.empty()) {
    georeference().tie_points = take_control_points(list);
    georeference().pixel_scale.clear();
    georeference().is_from_beside = true;
  }
  take_items(root, shape, metadata);
  take_bands(root, shape, metadata);
  metadata.gdal_beside = as_xml(root);
}

void keep_gdal_bands(Metadata& metadata, const std::vector<int>& bands) {
  for (std::string* xml : {&metadata.gdal_metadata, &metadata.gdal_beside}) {
    pugi::xml_document document;
    if (!document.load_string(xml->c_str())) continue;
    pugi::xml_node root = document.document_element();
    const std::vector<pugi::xml_node> entries(root.begin(), root.end());
    for (std::size_t place = 0; place < bands.size(); ++place) {
      for (const pugi::xml_node entry : entries) {
        if (band_of(entry) != bands[place]) continue;
        const bool is_in_tag = !entry.attribute("sample").empty();
        set_attribute(root.append_copy(entry), is_in_tag ? "sample" : "band", place + (is_in_tag ? 0 : 1));
      }
    }
    for (const pugi::xml_node entry : entries) {
      if (band_of(entry)) root.remove_child(entry);
    }
    *xml = as_xml(root);
  }
}

std::vector<std::string> gdal_band_names(const Metadata& metadata) {
  std::vector<std::string> names;
  for (const std::string* xml : {&metadata.gdal_metadata, &metadata.gdal_beside}) {
    pugi::xml_document document;
    document.load_string(xml->c_str());
    for (const pugi::xml_node entry : document.document_element()) {
      const bool is_name = entry.attribute("role").value() == std::string_view("description");
      const std::string name = is_name ? entry.text().get() : entry.child_value("Description");
      const int band = band_of(entry).value_or(-1);
      if (name.empty() || band < 0 || band > UINT16_MAX) continue;
      names.resize(std::max<std::size_t>(names.size(), band + 1));
      names[band] = name;
    }
  }
  return names;
}

std::string gdal_tag_for(const Metadata& metadata, bool with_calibration) {
  pugi::xml_document document;
  document.load_string(metadata.gdal_metadata.empty() ? "<GDALMetadata/>" : metadata.gdal_metadata.c_str());
  pugi::xml_node root = document.document_element();
  const auto add_item = [&](const char* name, const std::string& text) {
    add_text(root, "Item", text);
    set_attribute(root.last_child(), "name", name);
    return root.last_child();
  };
  for (std::size_t band = 0; with_calibration && band < metadata.calibration.size(); ++band) {
    const auto& [scale, offset, unit] = metadata.calibration[band];
    for (const auto& [name, text] :
         {std::pair("OFFSET", cat(offset)), {"SCALE", cat(scale)}, {"UNITTYPE", unit}}) {
      if (text.empty()) continue;
      const pugi::xml_node item = add_item(name, text);
      set_attribute(item, "sample", band);
      set_attribute(item, "role", lower_case(name));
    }
  }
  std::string values;
  for (const double value : metadata.nodata_pixel)
    values += cat(values.empty() ? "" : " ", as_gdal_number(value));
  if (!values.empty()) add_item("NODATA_VALUES", values);
  if (metadata.holds_labels) add_item(labels_item, "yes");
  return root.first_child().empty() ? "" : as_xml(root);
}

std::string gdal_file_for(const Metadata& metadata, int channels, bool with_bands) {
  pugi::xml_document document;
  document.load_string(metadata.gdal_beside.c_str());
  pugi::xml_node root = document.document_element();
  if (!metadata.georeference) root.remove_child("SRS");
  if (metadata.georeference) add_control_points(root.child("GCPList"), metadata.georeference->tie_points);
  if (with_bands) add_bands(root, metadata, channels);
  remove_children(root, [](pugi::xml_node entry) { return entry.first_child().empty(); });
  return root.first_child().empty() ? "" : as_xml(root);
}

}  // namespace clfilter::detail
