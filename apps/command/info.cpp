#include <cmath>
#include <iostream>

#include "command/steps.hpp"
#include "command/terminal.hpp"
#include "common/json.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

std::string shortest(double number) {
  std::array<char, 32> digits{};
  const bool is_round = number == std::round(number) && std::abs(number) < 1e15;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                       is_round ? std::chars_format::fixed : std::chars_format::general)
                             .ptr};
}

void add_stack(Json& facts, const Hyperstack& stack) {
  facts["hyperstack"] = stack.kind == Hyperstack::Kind::ome ? "OME" : "ImageJ";
  if (stack.pixel_width > 0)
    facts["pixel_size"] =
        stack.height_unit.empty()
            ? words(stack.pixel_width, " x ", stack.pixel_height, " ", stack.unit)
            : words(stack.pixel_width, " ", stack.unit, " x ", stack.pixel_height, " ", stack.height_unit);
  if (stack.slice_spacing != 0)
    facts["slice_spacing"] =
        words(stack.slice_spacing, " ", stack.spacing_unit.empty() ? stack.unit : stack.spacing_unit);
  if (stack.frame_interval != 0) facts["frame_interval"] = words(stack.frame_interval, " ", stack.time_unit);
  if (!stack.channel_names.empty()) facts["channel_names"] = joined(stack.channel_names, ", ");
}

std::string describe_place(const Georeference& geo) {
  if (geo.tie_points.size() == 6 && geo.pixel_scale.size() >= 2)
    return words("pixel ", geo.tie_points[0], ", ", geo.tie_points[1], " at ", shortest(geo.tie_points[3]),
                 ", ", shortest(geo.tie_points[4]), "; pixels of ", geo.pixel_scale[0], " x ",
                 geo.pixel_scale[1]);
  return !geo.transformation.empty() ? "a matrix"
         : !geo.tie_points.empty()   ? words(geo.tie_points.size() / 6, " tie points")
                                     : "tags without a position";
}

void add_meaning(Json& facts, const Metadata& metadata) {
  const auto each_of = [](const std::vector<double>& numbers) {
    std::vector<std::string> texts;
    std::ranges::transform(numbers, std::back_inserter(texts), shortest);
    return joined(texts, ", ");
  };
  if (!metadata.nodata_of_channels.empty()) facts["nodata"] = each_of(metadata.nodata_of_channels);
  if (!metadata.nodata_pixel.empty()) facts["nodata_pixel"] = each_of(metadata.nodata_pixel);
  if (metadata.mask) facts["mask"] = words(std::ranges::count(metadata.mask->missing, true), " missing");
  std::vector<std::string> values;
  for (const auto& [scale, offset, unit] : metadata.calibration)
    values.push_back(words(shortest(scale), offset < 0 ? " * sample - " : " * sample + ",
                           shortest(std::abs(offset)), unit.empty() ? "" : " ", unit));
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (!values.empty()) facts["value"] = joined(values, "; ");
  if (metadata.palette) facts["palette"] = metadata.palette->holds_classes ? "classes" : "for display";
  if (metadata.holds_labels) facts["labels"] = true;
  if (metadata.zero_is_white) facts["zero_is_white"] = true;
}

Json facts_of(const std::string& name, const ImageInfo& info) {
  const Metadata& metadata = info.metadata;
  const std::string axes = axes_of(info.shape, metadata);
  Json facts{{"file", name},
             {"format", info.format},
             {"axes", axes},
             {"size", Json::array()},
             {"type", to_string(info.shape.type)},
             {"alpha", info.shape.alpha},
             {"nodata", metadata.nodata ? shortest(*metadata.nodata) : "none"},
             {"streamed", info.is_streamed}};
  for (const char axis : axes) facts["size"].push_back(size_along(info.shape, axis));
  add_meaning(facts, metadata);
  if (!metadata.profile.empty()) facts["profile"] = words(metadata.profile.size(), " bytes");
  if (const auto& resolution = metadata.resolution)
    facts["resolution"] =
        words(resolution->x, " x ", resolution->y,
              std::array{"", " dpi", " a centimetre"}.at(static_cast<std::size_t>(resolution->unit)));
  if (!metadata.exif.empty()) facts["exif"] = words(metadata.exif.size(), " bytes");
  if (metadata.hyperstack) add_stack(facts, *metadata.hyperstack);
  if (metadata.scan && metadata.scan->affine().code != 0) {
    std::string rows;
    for (const auto& [x, y, z, shift] : metadata.scan->affine().rows)
      rows += words(rows.empty() ? "" : "; ", x, " ", y, " ", z, " ", shift);
    facts["affine"] = rows;
  }
  if (metadata.georeference) facts["georeference"] = describe_place(*metadata.georeference);
  return facts;
}

std::string as_lines(const Json& facts) {
  Table table;
  for (const auto& item : facts.items()) {
    const Json& value = item.value();
    std::vector<std::string> parts;
    for (const Json& part : value)
      parts.push_back(part.is_string()    ? part.get<std::string>()
                      : part.is_boolean() ? (part ? "yes" : "no")
                                          : part.dump());
    table.push_back({item.key(), joined(parts, " x ")});
    if (item.key() == "size") {
      parts.clear();
      for (const char axis : facts["axes"].get<std::string>()) parts.emplace_back(1, axis);
      table.back()[1] += words(" (", joined(parts, " x "), ")");
    }
    std::ranges::replace(table.back()[0], '_', ' ');
    // A file's text must not steer the terminal.
    std::ranges::replace_if(
        table.back()[1], [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  }
  return to_text(table);
}

}  // namespace

int info_command(Words line) {
  const auto arguments =
      Arguments::parse({"Shows a file's axes, size, type, no-data value and the metadata that would be "
                        "kept.\n\nUsage: clfilter info FILE... [OPTIONS]",
                        {{"--axes", "LETTERS", "The axes of a .npy array, or others for a TIFF's pages"},
                         series_option(),
                         palette_option(),
                         {"--json", "", "As a JSON array"}}},
                       line);
  if (!arguments) return 0;
  if (arguments->files.empty()) throw UsageError("give a file, as in 'clfilter info stack.tif'");
  Json all = Json::array();
  for (const std::string& name : arguments->files) {
    try {
      all.push_back(facts_of(name, read_info(as_path(path_of_input(name)), reading_of(*arguments).options)));
      if (!arguments->has("--json")) std::cout << (all.size() > 1 ? "\n" : "") << as_lines(all.back());
    } catch (const Error& error) {
      say(error.what());
    }
  }
  if (arguments->has("--json")) std::cout << dump(all);
  return all.size() == arguments->files.size() ? 0 : 1;
}

}  // namespace clfilter::apps
