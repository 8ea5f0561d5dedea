#include "files/tiff/imagej.hpp"
#include "files/tiff/tags.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// ImageJ holds a signed sample as an unsigned one that is so much higher, and calibrates that.
constexpr double signed_shift = 32768;

/// ImageJ's description is ASCII, and spells this sign as Java does.
constexpr std::string_view micro = "\xC2\xB5", escaped_micro = "\\u00B5";

std::string with_start_replaced(const std::string& text, std::string_view start, std::string_view other) {
  return text.starts_with(start) ? cat(other, text.substr(start.size())) : text;
}

/// The lines of a description. Each is taken out when it is read, so that those that we do not know are left.
class Lines {
 public:
  explicit Lines(const std::string& description) {
    for (const std::string_view line : split(description, '\n')) {
      if (const std::size_t sign = line.find('='); sign != std::string_view::npos)
        rest[std::string(line.substr(0, sign))] = line.substr(sign + 1);
    }
  }

  std::string text(const char* key) {
    auto line = rest.extract(key);
    return line ? std::move(line.mapped()) : "";
  }
  std::size_t count(const char* key, std::size_t otherwise) {
    return to_number<std::size_t>(text(key)).value_or(otherwise);
  }
  std::string unit(const char* key) { return with_start_replaced(text(key), escaped_micro, micro); }
  double number(const char* key) {
    const double value = to_number<double>(text(key)).value_or(0);
    return std::isfinite(value) ? value : 0;
  }

  std::map<std::string, std::string> rest;
};

PageStack arrange_pages(Lines& lines, std::size_t pages, int samples) {
  const std::size_t images = lines.count("images", pages);
  std::map<char, std::size_t> sizes{
      {'C', lines.count("channels", 1)}, {'Z', lines.count("slices", 1)}, {'T', lines.count("frames", 1)}};
  // The channels may be the samples of one page.
  const bool has_channels_within =
      samples > 1 && std::cmp_equal(sizes['C'], samples) && sizes['Z'] * sizes['T'] == pages;
  if (has_channels_within) sizes['C'] = 1;
  std::string order = upper_case(lines.text("order"));
  if (!std::ranges::is_permutation(order, std::string_view("CZT"))) order = "CZT";

  PageStack stack{.is_described = true};
  for (std::size_t k = order.size(); k-- > 0;) stack.add_axis(order[k], sizes[order[k]]);
  if (stack.count() == 1 && !has_channels_within) stack.add_axis('Z', images);
  if (stack.count() != pages && (pages > 1 || stack.count() != images))
    refuse_page_count(stack.count(), pages);
  return stack;
}

/// A straight line is function 0. Any other stays among the keys. ImageJ applies neither to floats.
std::optional<Calibration> take_calibration(Lines& lines, const PageFormat& format) {
  if (lines.rest.contains("cf") && lines.rest["cf"] != "0") return std::nullopt;
  lines.text("cf");
  Calibration line{lines.number("c1"), lines.number("c0"), lines.text("vunit")};
  if (line.scale == 0 || format.bits > 16) return Calibration{1, 0, line.unit};
  if (format.sample_format == SAMPLEFORMAT_INT && format.bits == 16) line.offset += signed_shift * line.scale;
  return line;
}

void take_pixel_size(const Resolution& resolution, Hyperstack& stack) {
  if (resolution.x <= 0 || resolution.y <= 0) return;
  stack.pixel_width = pixel_size_for(resolution.x);
  stack.pixel_height = pixel_size_for(resolution.y);
  if (stack.unit.empty()) stack.unit = length_unit_of(resolution);
}

/// Puts the labels in our order of pages. Where each channel has one label throughout, that is its name.
void sort_labels(const PageStack& pages, Hyperstack& stack) {
  const std::size_t channels = pages.size_along('C');
  const std::size_t depth = pages.size_along('Z');
  std::vector<std::string>& labels = stack.page_labels;
  if (labels.size() == pages.count()) {
    const std::vector<std::string> as_stored = labels;
    for (std::size_t k = 0; k < labels.size(); ++k)
      labels[k] = as_stored[pages.place_of(k / channels / depth, k / channels % depth, k % channels)];
  }
  if (channels == 1 || labels.size() < channels) return;
  for (std::size_t k = channels; k < labels.size(); ++k) {
    if (!labels[k].empty() && labels[k] != labels[k % channels]) return;
  }
  for (std::size_t c = 0; c < channels; ++c)
    stack.channel_names.push_back(labels[c].substr(0, labels[c].find('\n')));
}

}  // namespace

PageStack read_imagej_stack(const Tiff& tiff, std::size_t pages, const PageFormat& format,
                            Metadata& metadata) {
  Lines lines(tiff.text(TIFFTAG_IMAGEDESCRIPTION));
  PageStack arranged = arrange_pages(lines, pages, format.samples);
  Hyperstack& stack = metadata.hyperstack.emplace(Hyperstack{.slice_spacing = lines.number("spacing"),
                                                             .unit = lines.unit("unit"),
                                                             .spacing_unit = lines.unit("zunit"),
                                                             .frame_interval = lines.number("finterval"),
                                                             .time_unit = lines.unit("tunit"),
                                                             .height_unit = lines.unit("yunit")});
  if (const std::optional<Calibration> line = take_calibration(lines, format); line && *line != Calibration{})
    metadata.calibration.assign(format.samples * arranged.size_along('C'), *line);
  for (const char* key : {"ImageJ", "SCIFIO", "hyperstack"}) lines.text(key);
  stack.imagej_keys = std::move(lines.rest);
  take_pixel_size(resolution_of(tiff), stack);
  read_imagej_tag(tiff, stack);
  sort_labels(arranged, stack);
  return arranged;
}

bool suits_imagej(const PagedImage& image, const Metadata& metadata) {
  using enum SampleType;
  const SampleType type = image.shape.type;
  const bool is_rgb = image.samples == 3 && type == u8 && metadata.is_rgb.value_or(true);
  return (type == u8 || type == u16 || type == i16 || type == f32) && (image.samples == 1 || is_rgb) &&
         image.order == "TZC";
}

bool imagej_holds_calibration(const Shape& shape, const Metadata& metadata) {
  const std::vector<Calibration>& all = metadata.calibration;
  if (all.empty() || std::ranges::count(all, all[0]) != std::ssize(all) || metadata.is_rgb.value_or(false))
    return false;
  return is_integer(shape.type) || (all[0].scale == 1 && all[0].offset == 0);
}

std::string imagej_description(const PagedImage& image, const Metadata& metadata) {
  const Hyperstack stack = metadata.hyperstack.value_or(Hyperstack{});
  std::string text = cat("ImageJ=1.11a\nimages=", image.count(), "\n");
  const auto add = [&](const std::string& key, const auto& value, bool is_known = true) {
    const std::string line = cat(key, "=", value);
    if (is_known) text += cat(line.substr(0, line.find_first_of("\r\n")), "\n");
  };
  for (const auto& [key, letter] : {std::pair("channels", 'C'), {"slices", 'Z'}, {"frames", 'T'}})
    add(key, image.size_along(letter), image.size_along(letter) > 1);
  add("hyperstack", "true");
  add("mode", "composite", image.size_along('C') > 1 && !stack.imagej_keys.contains("mode"));
  if (imagej_holds_calibration(image.shape, metadata)) {
    const auto& [scale, offset, unit] = metadata.calibration[0];
    // ImageJ takes a unit only with a function.
    add("cf", 0);
    add("c0", offset - (image.shape.type == SampleType::i16 ? signed_shift * scale : 0));
    add("c1", scale);
    add("vunit", unit, !unit.empty());
  }
  for (const auto& [key, unit] : {std::pair("unit", stack.unit),
                                  {"yunit", stack.height_unit},
                                  {"zunit", stack.spacing_unit},
                                  {"tunit", stack.time_unit}})
    add(key, with_start_replaced(unit, micro, escaped_micro), !unit.empty());
  add("spacing", stack.slice_spacing, stack.slice_spacing != 0);
  add("finterval", stack.frame_interval, stack.frame_interval != 0);
  for (const auto& [key, value] : stack.imagej_keys) add(key, value);
  return text;
}

}  // namespace clfilter::detail
