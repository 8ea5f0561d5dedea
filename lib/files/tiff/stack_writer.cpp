#include <clfilter/axes.hpp>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <map>
#include <sstream>

#include "files/tiff/stack.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// The image as pages: its `channels` count pages, and not samples.
struct Paged {
  std::size_t size_along(char letter) const {
    return letter == 'C' ? shape.channels / samples : clfilter::size_along(shape, letter);
  }
  std::size_t count() const { return shape.slices() * size_along('C'); }

  const Shape& shape;
  int samples;
  std::string order;  ///< Of T, Z and C in the image's array, the slowest first.
};

std::string imagej_description(const Paged& image, const Hyperstack& sizes) {
  std::string text = cat("ImageJ=1.11a\nimages=", image.count(), "\n");
  const auto add = [&](const char* key, const auto& value, bool is_known) {
    const std::string line = cat(key, "=", value);
    if (is_known) text += cat(line.substr(0, line.find_first_of("\r\n")), "\n");
  };
  for (const auto& [key, letter] : {std::pair("channels", 'C'), {"slices", 'Z'}, {"frames", 'T'}})
    add(key, image.size_along(letter), image.size_along(letter) > 1);
  add("hyperstack", "true", true);
  add("mode", "composite", image.size_along('C') > 1);
  add("unit", sizes.unit, !sizes.unit.empty());
  add("zunit", sizes.spacing_unit, !sizes.spacing_unit.empty());
  add("spacing", sizes.slice_spacing, sizes.slice_spacing != 0);
  add("finterval", sizes.frame_interval, sizes.frame_interval != 0);
  add("tunit", sizes.time_unit, !sizes.time_unit.empty());
  return text;
}

/// OME's symbol for one of ImageJ's units.
std::string ome_unit(const std::string& unit) {
  const std::map<std::string, std::string> symbols{{"um", "\xC2\xB5m"},
                                                   {"micron", "\xC2\xB5m"},
                                                   {"microns", "\xC2\xB5m"},
                                                   {"\\u00B5m", "\xC2\xB5m"},
                                                   {"\xB5m", "\xC2\xB5m"},
                                                   {"inch", "in"},
                                                   {"sec", "s"},
                                                   {"pixels", "pixel"}};
  return symbols.contains(unit) ? symbols.at(unit) : unit;
}

/// Empty for a type that OME lacks.
std::string ome_type(SampleType type) {
  using enum SampleType;
  const std::map<SampleType, std::string> names{{u8, "uint8"},  {u16, "uint16"}, {u32, "uint32"},
                                                {i8, "int8"},   {i16, "int16"},  {i32, "int32"},
                                                {f32, "float"}, {f64, "double"}, {boolean, "bit"}};
  return names.contains(type) ? names.at(type) : "";
}

/// The pages come in one order whatever the axes, and so are placed one by one if those have another.
void place_pages(pugi::xml_node pixels, const Paged& image) {
  std::string order = image.order;
  std::erase_if(order, [&](char letter) { return image.size_along(letter) == 1; });
  const bool in_order =
      std::ranges::is_sorted(order, {}, [](char letter) { return std::string_view("TZC").find(letter); });
  const std::size_t channels = image.size_along('C');
  for (std::size_t page = 0; page < (in_order ? 1 : image.count()); ++page) {
    pugi::xml_node run = pixels.append_child("TiffData");
    for (const auto& [name, value] : {std::pair("IFD", page),
                                      {"FirstC", page % channels},
                                      {"FirstZ", page / channels % image.shape.depth},
                                      {"FirstT", page / channels / image.shape.depth},
                                      {"PlaneCount", in_order ? image.count() : 1}})
      run.append_attribute(name) = value;
  }
}

std::string ome_description(const Paged& image, const Hyperstack& sizes) {
  pugi::xml_document document;
  const auto add = [](pugi::xml_node node, const std::string& name, const auto& value) {
    node.append_attribute(name.c_str()) = cat(value).c_str();
  };
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  add(declaration, "version", "1.0");
  add(declaration, "encoding", "UTF-8");
  pugi::xml_node root = document.append_child("OME");
  add(root, "xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06");
  add(root.append_child("Image"), "ID", "Image:0");
  pugi::xml_node pixels = root.last_child().append_child("Pixels");
  add(pixels, "ID", "Pixels:0");
  add(pixels, "DimensionOrder", cat("XY", std::string(image.order.rbegin(), image.order.rend())));
  add(pixels, "Type", ome_type(image.shape.type));
  for (const char letter : std::string_view("XYZCT"))
    add(pixels, cat("Size", letter), size_along(image.shape, letter));
  if (image.samples > 1) add(pixels, "Interleaved", "true");
  for (const auto& [name, length, unit] :
       {std::tuple("PhysicalSizeX", sizes.pixel_width, sizes.unit),
        {"PhysicalSizeY", sizes.pixel_height, sizes.unit},
        {"PhysicalSizeZ", sizes.slice_spacing, sizes.spacing_unit.empty() ? sizes.unit : sizes.spacing_unit},
        {"TimeIncrement", sizes.frame_interval, sizes.time_unit}}) {
    if (length != 0) add(pixels, name, length);
    if (length != 0 && !unit.empty()) add(pixels, cat(name, "Unit"), ome_unit(unit));
  }
  for (std::size_t c = 0; c < image.size_along('C'); ++c) {
    const pugi::xml_node channel = pixels.append_child("Channel");
    add(channel, "ID", cat("Channel:0:", c));
    add(channel, "SamplesPerPixel", image.samples);
    if (c < sizes.channel_names.size()) add(channel, "Name", sizes.channel_names[c]);
  }
  place_pages(pixels, image);
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

std::string shaped_description(const Paged& image) {
  std::vector<std::size_t> sizes;
  std::string letters;
  for (const char letter : std::string_view("TZCYX")) {
    if (image.size_along(letter) > 1 || letter == 'Y' || letter == 'X')
      sizes.push_back(image.size_along(letter)), letters += letter;
  }
  if (image.samples > 1) sizes.push_back(image.samples), letters += 'S';
  return nlohmann::ordered_json{{"shape", sizes}, {"axes", letters}}.dump();
}

}  // namespace

WrittenStack::WrittenStack(const Shape& shape, const Metadata& metadata) : resolution(metadata.resolution) {
  const std::string axes = axes_of(shape, metadata);
  samples = axes.ends_with('C') || shape.alpha ? shape.channels : 1;
  Paged image{shape, samples, "TZC"};
  // The axes that the array has take, in its order, the places that they have in TZC.
  for (std::size_t next = 0; char& letter : image.order) {
    if (axes.find(letter) != std::string::npos)
      letter = axes[(next = axes.find_first_of("TZC", next) + 1) - 1];
  }
  if (image.count() == 1 && !metadata.hyperstack) return;

  const Hyperstack sizes = metadata.hyperstack.value_or(Hyperstack{});
  const bool is_of_imagej =
      shape.type == SampleType::u8 || shape.type == SampleType::u16 || shape.type == SampleType::f32;
  const bool is_rgb = samples == 3 && shape.type == SampleType::u8 && metadata.is_rgb.value_or(true);
  if (sizes.kind == Hyperstack::Kind::imagej && is_of_imagej && (samples == 1 || is_rgb) &&
      image.order == "TZC") {
    description = imagej_description(image, sizes);
    if (sizes.pixel_width > 0 && sizes.pixel_height > 0)
      resolution = {1 / sizes.pixel_width, 1 / sizes.pixel_height,
                    resolution ? resolution->unit : Resolution::Unit::none};
  } else {
    description = ome_type(shape.type).empty() ? shaped_description(image) : ome_description(image, sizes);
  }
}

}  // namespace clfilter::detail
