#include "files/tiff/other_stacks.hpp"

#include <clfilter/error.hpp>

#include <nlohmann/json.hpp>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// tifffile's description, as in {"shape": [2, 3, 64, 64], "axes": "TZYX"}. Older ones are "shape=(2, 3, 64,
/// 64)".
struct ShapedDescription {
  explicit ShapedDescription(std::string text) {
    if (text.starts_with("shape=(") && text.ends_with(')'))
      text = cat("{\"shape\": [", text.substr(7, text.size() - 8), "]}");
    if (!text.starts_with('{') || text.find("\"shape\"") == std::string::npos) return;
    const auto shallow = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
      return depth <= 2;
    };
    const auto json = nlohmann::json::parse(text, shallow, false);
    if (!json.is_object() || !json.contains("shape") || !json["shape"].is_array() ||
        json["shape"].size() > 16)
      return;
    for (const auto& size : json["shape"])
      sizes.push_back(size.is_number_unsigned() ? size.get<std::size_t>() : 0);
    if (json.contains("axes") && json["axes"].is_string()) letters = json["axes"];
    is_truncated = json.contains("truncated");
    says_more = json.size() > 1 + json.count("axes") + json.count("truncated");
  }

  std::size_t pages_of(const PageFormat& format) const {
    double samples = sizes.empty() ? 0 : 1;
    for (const std::size_t size : sizes) samples *= static_cast<double>(size);
    return static_cast<std::size_t>(
        std::min(samples / static_cast<double>(format.width * format.height) / format.samples, 0x1p40));
  }

  std::vector<std::size_t> sizes;
  std::string letters;
  bool is_truncated = false;
  bool says_more = false;
};

[[noreturn]] void refuse_order(const std::string& letters) {
  throw FileError(cat("the TIFF's axes are ", in_quotes(letters),
                      ", so that its pages are not pictures; save it with YX last"));
}

PageStack shaped_stack(const ShapedDescription& shaped, std::size_t pages, const PageFormat& format) {
  const auto& [sizes, letters, is_truncated, says_more] = shaped;
  if (pages > 1 && letters.find('Y') != std::string::npos &&
      (sizes.size() != letters.size() || letters.find("YX") == std::string::npos ||
       (letters.find("YX") + 2 < letters.size() && std::cmp_not_equal(sizes.back(), format.samples))))
    refuse_order(letters);
  if (is_truncated) pages = shaped.pages_of(format);
  PageStack stack;
  std::string unknown;
  for (std::size_t k = 0; k < sizes.size() && stack.count() < pages; ++k) {
    const char letter = k < letters.size() ? letters[k] : 'Q';
    const bool is_ours =
        std::string_view("CZT").find(letter) != std::string_view::npos && stack.size_along(letter) == 1;
    stack.add_axis(is_ours ? letter : '?', sizes[k]);
    if (!is_ours && sizes[k] > 1) unknown += letter;
  }
  // Another program may have changed the pages, and left the description.
  if (stack.count() != pages) return PageStack::of_slices(pages);
  // Q and I stand for any sequence of pictures.
  if ((unknown == "Q" || unknown == "I") && stack.size_along('?') == pages) {
    std::ranges::find(stack.axes, pages, &PageStack::Axis::size)->letter = 'Z';
  } else if (!unknown.empty()) {
    stack.doubt = "tifffile has given this TIFF the shape (";
    for (const std::size_t& size : sizes) stack.doubt += cat(size, &size == &sizes.back() ? ")" : ", ");
    stack.doubt += letters.empty() ? " without names" : cat(" and the axes ", in_quotes(letters));
  }
  return stack;
}

/// The value of the first of ScanImage's settings whose name ends in one of these ways.
std::string_view scanimage_setting(std::string_view settings,
                                   std::initializer_list<std::string_view> endings) {
  for (const std::string_view line : split(settings, '\n')) {
    const std::size_t sign = line.find('=');
    const auto ends_name = [&](std::string_view ending) {
      return trim(line.substr(0, sign)).ends_with(ending);
    };
    if (sign != std::string_view::npos && std::ranges::any_of(endings, ends_name))
      return trim(line.substr(sign + 1));
  }
  return "";
}

/// The pictures go by volume, then by depth, and then by the frames at one depth. Pictures that were taken
/// while the focus moved back may stand among them, so the caller must confirm that.
PageStack scanimage_volumes(const std::string& settings, std::size_t pictures, std::string_view slices) {
  PageStack stack = PageStack::in_doubt(pictures, "the TIFF is from ScanImage, with several depths");
  const std::size_t depth = to_number<std::size_t>(slices).value_or(0);
  const std::size_t each =
      to_number<std::size_t>(scanimage_setting(settings, {".framesPerSlice"})).value_or(1);
  if (depth == 0 || each == 0 || pictures % depth != 0 || pictures / depth % each != 0) return stack;
  stack.axes.clear();
  if (pictures > depth * each) stack.add_axis('T', pictures / depth / each);
  stack.add_axis('Z', depth);
  if (each > 1) stack.add_axis(stack.axes.size() > 1 ? '?' : 'T', each);
  return stack;
}

/// Its channels take turns. The other pages are frames, unless it has stepped through depths too.
PageStack scanimage_stack(std::string settings, std::size_t pages) {
  std::ranges::replace(settings, '\r', '\n');
  // A list is as in [1;2] or [1 2].
  const std::string_view saved = scanimage_setting(settings, {".channelSave", ".channelsSave"});
  const auto is_separator = [](char c) { return c == ';' || c == ' ' || c == ','; };
  const std::size_t channels =
      saved.empty()
          ? to_number<std::size_t>(scanimage_setting(settings, {".numberOfChannelsSave"})).value_or(0)
          : 1 + std::ranges::count_if(saved, is_separator);
  if (channels == 0 || pages % channels != 0) return PageStack::in_doubt(pages, "the TIFF is from ScanImage");
  const std::string_view depths =
      scanimage_setting(settings, {".numSlices", ".stackNumSlices", ".numberOfZSlices"});
  const bool has_depths = to_number<double>(depths).value_or(1) > 1 &&
                          scanimage_setting(settings, {".hStackManager.enable"}) != "false";
  PageStack stack = has_depths ? scanimage_volumes(settings, pages / channels, depths)
                               : PageStack{{{'T', pages / channels}}};
  stack.add_axis('C', channels);
  return stack;
}

/// A program that arranges pages in a way of its own. It is known by a tag, or by the start of its name or of
/// its description.
struct UnreadFormat {
  const char* name;
  std::uint32_t tag;
  const char* text;
};

constexpr std::array unread_formats{UnreadFormat{"Zeiss's LSM format", 34412, nullptr},
                                    UnreadFormat{"Olympus FluoView", 34361, "[Acquisition Parameters]"},
                                    UnreadFormat{"Olympus FluoView", 34362, "FLUOVIEW"},
                                    UnreadFormat{"Olympus SIS", 33560, nullptr},
                                    UnreadFormat{"Andor", 4864, nullptr},
                                    UnreadFormat{"Micro-Manager", 51123, nullptr},
                                    UnreadFormat{"Hamamatsu's NDPI format", 65420, nullptr},
                                    UnreadFormat{"MetaMorph", 33628, "MetaSeries"},
                                    UnreadFormat{"PerkinElmer's QPI format", 0, "PerkinElmer-QPI"},
                                    UnreadFormat{"Imaris", 0, "[Imaris"},
                                    UnreadFormat{"Aperio", 0, "Aperio"},
                                    UnreadFormat{"Ventana", 0, "Ventana"}};

}  // namespace

std::size_t pages_in_shape(const std::string& description, const PageFormat& format) {
  return format.width * format.height * format.samples != 0 ? ShapedDescription(description).pages_of(format)
                                                            : 0;
}

void undo_false_colours(const std::string& description, const std::string& axes,
                        std::vector<TiffPage>& pages) {
  const ShapedDescription shaped(description);
  const std::string& letters = axes.size() == shaped.sizes.size() ? axes : shaped.letters;
  const std::size_t count = letters.size();
  const TiffPage first = pages[0];
  if (count < 3 || shaped.is_truncated || first.format.photometric != PHOTOMETRIC_RGB) return;
  const char letter = lower_case(letters)[first.planes > 1 ? count - 3 : count - 1];
  if (first.planes == 1) {
    if (letter == 'z' || letter == 't') refuse_order(letters);
    if (letter != 'c' || shaped.letters.ends_with('S')) return;
    for (TiffPage& page : pages) page.format.last_extra = EXTRASAMPLE_UNSPECIFIED;
    return;
  }
  if (letter != 'c' && letter != 'z' && letter != 't') return;
  std::vector<TiffPage> planes;
  for (TiffPage page : pages) {
    const int all = std::exchange(page.planes, 1);
    page.format.samples = 1;
    page.format.photometric = PHOTOMETRIC_MINISBLACK;
    page.format.last_extra = -1;
    for (; page.first_plane < all; ++page.first_plane) planes.push_back(page);
  }
  pages = std::move(planes);
}

PageStack read_other_stack(const Tiff& tiff, std::size_t pages, const PageFormat& format,
                           Metadata& metadata) {
  const std::string description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  const std::string software = tiff.text(TIFFTAG_SOFTWARE);
  // MetaMorph's STK has an entry for each plane, which starts with its distance in Z.
  constexpr std::uint32_t metamorph_planes_tag = 33629;
  if (const std::size_t planes = tiff.count_of(metamorph_planes_tag); planes > 1 && pages == 1) {
    const std::vector<float> distances = tiff.items<float>(metamorph_planes_tag, TIFF_RATIONAL);
    PageStack stack;
    stack.add_axis(!distances.empty() && distances[0] == 0 ? 'T' : 'Z', planes);
    return stack;
  }
  if (software.starts_with("SI.") || description.starts_with("state.") ||
      description.starts_with("scanimage.") || description.find("scanimage.SI") != std::string::npos ||
      description.starts_with("frameNumbers")) {
    if (pages == 1) return {};
    PageStack stack = scanimage_stack(cat(software, "\n", description), pages);
    stack.is_described = true;
    metadata.not_held.emplace_back("ScanImage's settings");
    return stack;
  }
  const std::vector<std::uint32_t> tags = tiff.other_tags();
  for (const auto& [name, tag, text] : unread_formats) {
    if (std::ranges::count(tags, tag) != 0 ||
        (text != nullptr && (software.starts_with(text) || description.starts_with(text))))
      return PageStack::in_doubt(pages, cat("the TIFF is from ", name));
  }
  const ShapedDescription shaped(description);
  if (shaped.sizes.empty()) return PageStack::of_slices(pages);
  if (shaped.says_more) metadata.not_held.emplace_back("the notes in tifffile's description");
  PageStack stack = shaped_stack(shaped, pages, format);
  stack.is_described = true;
  return stack;
}

std::string shaped_description(const PagedImage& image) {
  std::vector<std::size_t> sizes;
  std::string letters;
  for (const char letter : std::string_view("TZCYX")) {
    if (image.size_along(letter) > 1 || letter == 'Y' || letter == 'X')
      sizes.push_back(image.size_along(letter)), letters += letter;
  }
  if (image.samples > 1) sizes.push_back(image.samples), letters += 'S';
  return nlohmann::ordered_json{{"shape", sizes}, {"axes", letters}}.dump();
}

}  // namespace clfilter::detail
