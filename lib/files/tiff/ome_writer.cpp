#include <clfilter/axes.hpp>

#include "files/tiff/ome.hpp"
#include "files/xml.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

/// Empty for a type that OME lacks.
std::string ome_type(SampleType type) {
  using enum SampleType;
  const std::map<SampleType, std::string> names{{u8, "uint8"},  {u16, "uint16"}, {u32, "uint32"},
                                                {i8, "int8"},   {i16, "int16"},  {i32, "int32"},
                                                {f32, "float"}, {f64, "double"}, {boolean, "bit"}};
  return names.contains(type) ? names.at(type) : "";
}

/// Starts from the input's description where there is one, so that its instruments and notes stay.
pugi::xml_node start_description(pugi::xml_document& document, const Hyperstack& stack,
                                 std::vector<std::string>& losses) {
  document.load_string(stack.ome_xml.c_str());
  if (document.child("OME").child("Image").child("Pixels").empty()) {
    if (!stack.ome_xml.empty()) losses.emplace_back("the rest of the OME description");
    document.load_string(R"(<OME><Image ID="Image:0"><Pixels ID="Pixels:0"/></Image></OME>)");
  }
  pugi::xml_node root = document.child("OME");
  root.remove_attribute("UUID");
  if (root.attribute("xmlns").empty())
    set_attribute(root, "xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06");
  return root.child("Image").child("Pixels");
}

/// Drops what was said of single planes or of places, where the image no longer has that size.
void set_sizes(pugi::xml_node pixels, const PagedImage& image, std::vector<std::string>& losses) {
  bool has_changed = false;
  for (const char letter : std::string_view("XYZCT")) {
    const std::string name = cat("Size", letter);
    const std::size_t size = size_along(image.shape, letter);
    has_changed = has_changed || pixels.attribute(name.c_str()).as_ullong(size) != size;
    set_attribute(pixels, name, size);
  }
  if (!has_changed) return;
  remove_children_named(pixels.parent(), "ROIRef");
  if (remove_children_named(pixels, "Plane")) losses.emplace_back("OME's times and positions of planes");
  if (remove_children_named(pixels.parent().parent(), "ROI")) losses.emplace_back("OME's regions");
}

void set_spacing(pugi::xml_node pixels, const Hyperstack& stack, std::vector<std::string>& losses) {
  const auto set = [&](const std::string& name, double size, const std::string& unit, std::string symbol) {
    // What came from OME has its symbols, also those that we do not know.
    if (symbol.empty() && !stack.ome_xml.empty()) symbol = unit;
    const bool says_nothing = size == 0 || (size == 1 && (unit.empty() || unit.starts_with("pixel")));
    if (says_nothing) return;
    if (symbol.empty() && (unit.empty() || unit.starts_with("pixel"))) symbol = "pixel";
    if (symbol.empty()) return static_cast<void>(losses.emplace_back(cat("a spacing in ", in_quotes(unit))));
    set_attribute(pixels, name, size);
    set_attribute(pixels, name + "Unit", symbol);
  };
  for (const auto& [axis, size, own] : {std::tuple('X', stack.pixel_width, std::string()),
                                        {'Y', stack.pixel_height, stack.height_unit},
                                        {'Z', std::abs(stack.slice_spacing), stack.spacing_unit}}) {
    const std::string& unit = own.empty() ? stack.unit : own;
    // Many readers take every size for micrometres.
    const std::optional<double> small =
        stack.ome_xml.empty() ? converted_length(size, unit, micrometres) : std::nullopt;
    set(cat("PhysicalSize", axis), small.value_or(size), unit, small ? micrometres : length_symbol(unit));
  }
  const std::string time_unit = stack.time_unit.empty() ? "s" : stack.time_unit;
  set("TimeIncrement", stack.frame_interval, time_unit, time_symbol(time_unit));
}

void set_channels(pugi::xml_node pixels, const PagedImage& image, const Hyperstack& stack) {
  const std::size_t count = image.size_along('C');
  if (children_named(pixels, "Channel").size() != count) {
    remove_children_named(pixels, "Channel");
    for (std::size_t c = count; c-- > 0;)
      set_attribute(pixels.prepend_child("Channel"), "ID", cat("Channel:0:", c));
  }
  std::size_t c = 0;
  for (const pugi::xml_node channel : children_named(pixels, "Channel")) {
    set_attribute(channel, "SamplesPerPixel", image.samples);
    if (c < stack.channel_names.size()) set_attribute(channel, "Name", stack.channel_names[c]);
    if (c < stack.channel_colours.size()) {
      // OME has the brightest colour alone: red, green, blue and alpha, as one signed number.
      const auto& table = stack.channel_colours[c];
      const std::uint32_t colour = std::uint32_t{table[255]} << 24 | table[511] << 16 | table[767] << 8 | 255;
      set_attribute(channel, "Color", static_cast<std::int32_t>(colour));
    }
    ++c;
  }
}

/// The pages come in one order whatever the axes, and so are placed one by one if those have another.
void place_pages(pugi::xml_node pixels, const PagedImage& image) {
  std::string order = image.order;
  std::erase_if(order, [&](char letter) { return image.size_along(letter) == 1; });
  const bool in_order =
      std::ranges::is_sorted(order, {}, [](char letter) { return std::string_view("TZC").find(letter); });
  const std::size_t channels = image.size_along('C');
  pugi::xml_node run = children_named(pixels, "Channel").back();
  for (std::size_t page = 0; page < (in_order ? 1 : image.count()); ++page) {
    run = pixels.insert_child_after("TiffData", run);
    for (const auto& [name, value] : {std::pair("IFD", page),
                                      {"FirstC", page % channels},
                                      {"FirstZ", page / channels % image.shape.depth},
                                      {"FirstT", page / channels / image.shape.depth},
                                      {"PlaneCount", in_order ? image.count() : 1}})
      set_attribute(run, name, value);
  }
}

}  // namespace

bool suits_ome(SampleType type) { return !ome_type(type).empty(); }

std::string ome_description(const PagedImage& image, const Hyperstack& stack,
                            std::vector<std::string>& losses) {
  pugi::xml_document document;
  pugi::xml_node pixels = start_description(document, stack, losses);
  for (const char* stale : {"BigEndian", "SignificantBits", "Interleaved"}) pixels.remove_attribute(stale);
  set_attribute(pixels, "DimensionOrder", cat("XY", std::string(image.order.rbegin(), image.order.rend())));
  set_attribute(pixels, "Type", ome_type(image.shape.type));
  if (image.samples > 1) set_attribute(pixels, "Interleaved", "true");
  set_sizes(pixels, image, losses);
  set_spacing(pixels, stack, losses);
  set_channels(pixels, image, stack);
  place_pages(pixels, image);
  return R"(<?xml version="1.0" encoding="UTF-8"?>)" + as_xml(document);
}

}  // namespace clfilter::detail
