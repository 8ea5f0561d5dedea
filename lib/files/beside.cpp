#include "files/beside.hpp"

#include <clfilter/error.hpp>

#include "files/gdal.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_text_beside = std::size_t{64} << 20;

fs::path with_ending(fs::path image, const char* ending) { return image += ending; }

bool is_there(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

bool is_link(const fs::path& path) {
  std::error_code absent;
  return fs::is_symlink(path, absent) && is_there(file_behind(path)) &&
         !fs::is_symlink(file_behind(path), absent);
}

/// For map.tif: map.tfw first, then map.tifw and map.wld, in small letters and in capitals.
std::vector<fs::path> names_of_world_file(const fs::path& image) {
  const std::string own = lower_case(image.extension().string());
  if (own.size() < 3) return {};
  std::vector<fs::path> names;
  for (const std::string& extension : {cat('.', own[1], own.back(), 'w'), own + 'w', std::string(".wld")}) {
    names.push_back(fs::path(image).replace_extension(extension));
    names.push_back(fs::path(image).replace_extension(upper_case(extension)));
  }
  return names;
}

std::optional<fs::path> find_world_file(const fs::path& image) {
  const std::vector<fs::path> names = names_of_world_file(image);
  const auto found = std::ranges::find_if(names, is_there);
  return found != names.end() ? std::optional(*found) : std::nullopt;
}

// A world file has six lines: the map's X and Y for a step across, those for a step down, and those of the
// middle of the first pixel.
Georeference::Transform read_world_file(const fs::path& path) {
  std::string text = read_file(path, most_text_beside);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::ranges::replace(text, '\r', '\n');
  std::vector<double> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty() && lines.size() < 6) lines.push_back(gdal_number(line).value_or(NAN));
  }
  if (lines.size() < 6 || !std::ranges::all_of(lines, [](double number) { return std::isfinite(number); }))
    throw FileError(
        cat("its world file ", path.string(), " is not six lines with a number each; mend it, or remove it"));
  return {lines[4] - (lines[0] + lines[2]) / 2, lines[0], lines[2],
          lines[5] - (lines[1] + lines[3]) / 2, lines[1], lines[3]};
}

std::string world_file_for(const Georeference::Transform& transform) {
  const auto [x, across_x, down_x, y, across_y, down_y] = transform;
  std::string text;
  for (const double number :
       {across_x, across_y, down_x, down_y, x + (across_x + down_x) / 2, y + (across_y + down_y) / 2})
    text += cat(number, "\n");
  return text;
}

std::shared_ptr<const MissingMask> read_mask_file(const fs::path& path, const Shape& shape) {
  InputFile file(path, [](std::string_view) { return most_text_beside; });
  try {
    const std::unique_ptr<Decoder> decoder = open_tiff(file, {{}, {}});
    const Shape& own = decoder->shape;
    if (own.width != shape.width || own.height != shape.height ||
        (own.channels != 1 && own.channels != shape.channels))
      throw FileError(cat("it is ", to_string(own), ", and does not fit the image"));
    return read_mask(*decoder);
  } catch (const Error& error) {
    throw FileError(error.message().after(cat("its mask ", path.string(), ": ")));
  }
}

bool has_position(const Metadata& metadata) {
  const auto& geo = metadata.georeference;
  return geo && (!geo->tie_points.empty() || !geo->transformation.empty());
}

}  // namespace

void read_files_beside(const fs::path& image, const Shape& shape, Metadata& metadata) {
  if (image.empty()) return;
  // What lies beside a link comes after what lies beside its file.
  if (is_link(image)) read_files_beside(file_behind(image), shape, metadata);
  if (const fs::path path = with_ending(image, ".aux.xml"); is_there(path))
    read_gdal_file(read_file(path, most_text_beside), shape, metadata);
  if (const std::optional<fs::path> world = has_position(metadata) ? std::nullopt : find_world_file(image)) {
    Georeference& geo = metadata.georeference ? *metadata.georeference : metadata.georeference.emplace();
    geo.set_transform(read_world_file(*world));
    geo.is_from_beside = true;
  }
  for (const char* ending : {".msk", ".MSK"}) {
    if (const fs::path path = with_ending(image, ending); !metadata.mask && is_there(path))
      metadata.mask = read_mask_file(path, shape);
  }
}

bool is_placed_from_beside(const fs::path& image) {
  if (image.empty()) return false;
  if (is_link(image) && is_placed_from_beside(file_behind(image))) return true;
  const fs::path gdal_file = with_ending(image, ".aux.xml");
  return find_world_file(image) ||
         (is_there(gdal_file) &&
          read_file(gdal_file, most_text_beside).find("<GeoTransform>") != std::string::npos);
}

void replace_files_beside(const fs::path& image, Format format, const Shape& shape, const Metadata& metadata,
                          const Warn& warn) {
  if (format == Format::npy || is_nifti(format)) return;
  if (is_link(image)) replace_files_beside(file_behind(image), format, shape, metadata, warn);
  for (const char* ending : {".aux.xml", ".ovr", ".OVR", ".ovr.aux.xml", ".msk", ".MSK", ".msk.ovr"}) {
    std::error_code error;
    if (const fs::path stale = with_ending(image, ending); is_there(stale) && !fs::remove(stale, error))
      throw FileError(
          cat(stale.string(), ": it describes the old image, and cannot be removed: ", error.message()));
  }
  const bool is_tiff = format == Format::tiff;
  if (const std::string xml = gdal_file_for(metadata, colours_of(shape), !is_tiff); !xml.empty())
    replace_file(with_ending(image, ".aux.xml"), {as_bytes(xml)});

  // A world file is the user's own, and may serve another image too. So it is brought up to date, and not
  // removed.
  const std::optional<fs::path> old = find_world_file(image);
  const auto& geo = metadata.georeference;
  const std::vector<fs::path> names = names_of_world_file(image);
  const std::optional<Georeference::Transform> transform = geo ? geo->transform() : std::nullopt;
  if (transform && !names.empty() && (old || (!is_tiff && geo->is_from_beside))) {
    const bool is_shared = old && lower_case(old->extension().string()) == ".wld";
    replace_file(old && !is_shared ? *old : names[0], {as_bytes(world_file_for(*transform))});
  } else if (old && !has_position(metadata)) {
    warn(cat("it has no position, but programs will take that of ", old->string(), ", which lies beside it"));
  }
}

}  // namespace clfilter::detail
