#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <map>

#include "files/tiff/stack.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// So that a product of three cannot overflow.
constexpr std::size_t most_along_axis = std::size_t{1} << 21;

[[noreturn]] void refuse_count(std::size_t declared, std::size_t pages) {
  throw FileError(
      cat("the TIFF is damaged or cut off (it describes ", declared, " pages, and has ", pages, ")"));
}

void add_axis(PageStack& stack, char letter, std::size_t size, std::size_t pages) {
  if (size == 0 || size > most_along_axis) refuse_count(size, pages);
  if (size > 1) stack.axes.push_back({letter, size});
}

double length_in(std::string_view text) {
  const double length = to_number<double>(trim(text)).value_or(0);
  return std::isfinite(length) ? length : 0;
}

bool is_order_of_czt(std::string_view letters) {
  return std::ranges::is_permutation(letters, std::string_view("CZT"));
}

PageStack plain_stack(std::size_t pages) {
  PageStack stack;
  if (pages > 1) stack.axes.push_back({'Z', pages});
  return stack;
}

PageStack imagej_stack(const std::string& description, std::size_t pages, int samples) {
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view line : split(description, '\n')) {
    if (const std::size_t sign = line.find('='); sign != std::string_view::npos)
      values[line.substr(0, sign)] = line.substr(sign + 1);
  }
  const auto count = [&](const char* key, std::size_t otherwise) {
    return to_number<std::size_t>(values[key]).value_or(otherwise);
  };
  const std::size_t images = count("images", pages);
  std::map<char, std::size_t> sizes{
      {'C', count("channels", 1)}, {'Z', count("slices", 1)}, {'T', count("frames", 1)}};
  // The channels may be the samples of one page.
  const bool has_channels_within =
      samples > 1 && std::cmp_equal(sizes['C'], samples) && sizes['Z'] * sizes['T'] == pages;
  if (has_channels_within) sizes['C'] = 1;
  std::string order(values["order"]);
  for (char& letter : order) letter = static_cast<char>(letter & ~0x20);
  if (!is_order_of_czt(order)) order = "CZT";

  PageStack stack;
  for (auto letter = order.rbegin(); letter != order.rend(); ++letter)
    add_axis(stack, *letter, sizes[*letter], pages);
  if (stack.count() == 1 && !has_channels_within) add_axis(stack, 'Z', images, pages);
  if (stack.count() != pages && (pages > 1 || stack.count() != images)) refuse_count(stack.count(), pages);
  stack.hyperstack = {.slice_spacing = length_in(values["spacing"]),
                      .unit = std::string(values["unit"]),
                      .spacing_unit = std::string(values["zunit"]),
                      .frame_interval = length_in(values["finterval"]),
                      .time_unit = std::string(values["tunit"])};
  return stack;
}

/// Whatever the prefix of their namespace.
std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (const std::string_view full = child.name(); full.substr(full.find(':') + 1) == name)
      found.push_back(child);
  }
  return found;
}

Hyperstack ome_sizes(pugi::xml_node pixels) {
  const auto unit = [&](const char* name) -> std::string {
    return pixels.attribute(name).as_string("\xC2\xB5m");
  };
  const auto length = [&](const char* name) { return length_in(pixels.attribute(name).value()); };
  Hyperstack sizes{Hyperstack::Kind::ome,     length("PhysicalSizeX"),
                   length("PhysicalSizeY"),   length("PhysicalSizeZ"),
                   unit("PhysicalSizeXUnit"), unit("PhysicalSizeZUnit"),
                   length("TimeIncrement"),   pixels.attribute("TimeIncrementUnit").as_string("s")};
  if (sizes.spacing_unit == sizes.unit || sizes.slice_spacing == 0) sizes.spacing_unit.clear();
  for (const pugi::xml_node channel : children_named(pixels, "Channel"))
    sizes.channel_names.emplace_back(channel.attribute("Name").value());
  if (std::ranges::all_of(sizes.channel_names, &std::string::empty)) sizes.channel_names.clear();
  return sizes;
}

/// Each TiffData gives the pages of some planes that follow one another.
void place_ome_planes(PageStack& stack, const std::vector<pugi::xml_node>& runs, std::size_t pages) {
  stack.pages.assign(stack.count(), pages);
  std::size_t placed = 0;
  for (const pugi::xml_node run : runs) {
    const auto number = [&](const char* name, std::size_t otherwise = 0) -> std::size_t {
      return run.attribute(name).as_uint(otherwise);
    };
    const std::size_t first = stack.place_of(number("FirstT"), number("FirstZ"), number("FirstC"));
    const std::size_t count =
        number("PlaneCount", number("NumPlanes", run.attribute("IFD").empty() ? pages : 1));
    for (std::size_t k = 0;
         k < count && first < stack.count() && k < stack.count() - first && placed++ < 2 * pages; ++k)
      stack.pages[first + k] = number("IFD") + k;
  }
  if (std::ranges::max(stack.pages) >= pages)
    throw FileError("the TIFF is damaged or cut off (its OME description names planes that it lacks)");
}

PageStack ome_stack(const std::string& description, std::size_t pages, int samples, Warnings& warnings) {
  const auto unusable = [&](const char* cause) {
    warnings.push_back(
        cat("the TIFF's OME description ", cause, ", so its pages were read as they stand, as slices"));
    return plain_stack(pages);
  };
  pugi::xml_document document;
  document.load_string(description.c_str());
  const std::vector<pugi::xml_node> images = children_named(document.document_element(), "Image");
  if (images.empty() || children_named(images[0], "Pixels").empty()) return unusable("holds no image");
  const pugi::xml_node pixels = children_named(images[0], "Pixels")[0];
  const std::string order = pixels.attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !is_order_of_czt(order.substr(2)))
    return unusable("gives no order of axes");
  const std::vector<pugi::xml_node> runs = children_named(pixels, "TiffData");
  const auto file_of = [](pugi::xml_node run) { return std::string_view(run.first_child().child_value()); };
  if (std::ranges::any_of(runs, [&](pugi::xml_node run) { return file_of(run) != file_of(runs[0]); }))
    return unusable("is of several files");

  PageStack stack;
  for (const char letter : {order[4], order[3], order[2]}) {
    const std::size_t size = pixels.attribute(cat("Size", letter).c_str()).as_ullong(1);
    add_axis(stack, letter, letter == 'C' && size % samples == 0 ? size / samples : size, pages);
  }
  if (stack.count() > pages) refuse_count(stack.count(), pages);
  if (!runs.empty()) place_ome_planes(stack, runs, pages);
  if (images.size() > 1 || stack.count() < pages)
    warnings.emplace_back("the OME-TIFF holds several images, and only the first was read");
  stack.hyperstack = ome_sizes(pixels);
  return stack;
}

/// tifffile's, as in {"shape": [2, 3, 64, 64], "axes": "TZYX"}.
PageStack shaped_stack(const std::string& description, std::size_t pages, int samples, Warnings& warnings) {
  const auto shallow = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    return depth <= 2;
  };
  const auto json = nlohmann::json::parse(description, shallow, false);
  if (!json.is_object() || !json.contains("shape") || !json["shape"].is_array()) return plain_stack(pages);
  const std::string letters = json.contains("axes") && json["axes"].is_string() ? json["axes"] : "";
  if (pages > 1 && letters.find('Y') != std::string::npos &&
      (json["shape"].size() != letters.size() || letters.find("YX") == std::string::npos ||
       (letters.find("YX") + 2 < letters.size() && json["shape"].back() != samples)))
    throw FileError(
        cat("the TIFF's axes are ", in_quotes(letters),
            ", so that its pages are not pictures; save it with YX last, or with planarconfig='contig'"));
  PageStack stack;
  for (std::size_t k = 0; k < std::min<std::size_t>(json["shape"].size(), 16) && stack.count() < pages &&
                          json["shape"][k].is_number_unsigned();
       ++k) {
    const char letter = k < letters.size() ? letters[k] : '?';
    if (json["shape"][k] == 1) continue;
    if (std::string_view("CZT").find(letter) == std::string_view::npos || stack.size_along(letter) > 1) {
      if (json["shape"][k] < pages)
        warnings.emplace_back("the TIFF's pages have several axes without names, and were read as slices");
      break;
    }
    add_axis(stack, letter, json["shape"][k], pages);
  }
  if (json.contains("truncated"))
    throw FileError(
        "tifffile has given this TIFF one directory for all pages; save it without truncate=True");
  return stack.count() == pages ? stack : plain_stack(pages);
}

}  // namespace

std::size_t PageStack::size_along(char letter) const {
  const auto found = std::ranges::find(axes, letter, &Axis::letter);
  return found != axes.end() ? found->size : 1;
}

std::size_t PageStack::place_of(std::size_t frame, std::size_t z, std::size_t channel) const {
  std::size_t place = 0;
  for (const auto& [letter, size] : axes)
    place = place * size + (letter == 'T' ? frame : letter == 'Z' ? z : channel);
  return place;
}

std::size_t PageStack::page_of(std::size_t frame, std::size_t z, std::size_t channel) const {
  return pages.empty() ? place_of(frame, z, channel) : pages[place_of(frame, z, channel)];
}

std::string PageStack::letters(int samples) const {
  std::string all;
  for (const Axis& axis : axes) all += axis.letter == 'C' && samples > 1 ? "" : cat(axis.letter);
  return all + (samples > 1 ? "YXC" : "YX");
}

void PageStack::rename(const std::string& given, int samples) {
  const std::string own = letters(samples);
  const std::string wanted = axes_for(std::vector<std::size_t>(given.size(), 1), given);
  if (wanted == own) return;
  if (wanted.size() != own.size() || own.find('Y') != axes.size() ||
      wanted.substr(axes.size()) != own.substr(axes.size()))
    throw InvalidArgument(Message() << Mention{"axes"}
                                    << cat(": this TIFF's are ", own, ", not ", in_quotes(given),
                                           "; only those before YX can be renamed"));
  for (std::size_t k = 0; k < axes.size(); ++k) axes[k].letter = wanted[k];
}

PageStack read_stack(const std::string& description, std::size_t pages, int samples, Warnings& warnings) {
  const bool is_imagej = description.starts_with("ImageJ=");
  const bool is_ome = trim(description).starts_with('<') && trim(description).ends_with("OME>");
  const bool is_shaped = description.starts_with('{') && description.find("\"shape\"") != std::string::npos;
  PageStack stack = is_imagej   ? imagej_stack(description, pages, samples)
                    : is_ome    ? ome_stack(description, pages, samples, warnings)
                    : is_shaped ? shaped_stack(description, pages, samples, warnings)
                                : plain_stack(pages);
  stack.is_described = is_imagej || is_ome || is_shaped;
  return stack;
}

}  // namespace clfilter::detail
