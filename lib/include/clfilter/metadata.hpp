// What a file says beside its pixels. docs/image-files.md says which format holds what.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clfilter {

/// Pixels for each unit of length. Without a unit it is only the pixels' shape.
struct Resolution {
  enum class Unit { none, inch, centimetre };

  double x = 0;
  double y = 0;
  Unit unit = Unit::inch;

  bool operator==(const Resolution&) const = default;
};

/// What a microscope's stack says of itself.
struct Hyperstack {
  enum class Kind { imagej, ome };

  Kind kind = Kind::imagej;
  double pixel_width = 0, pixel_height = 0, slice_spacing = 0;  ///< 0 where it is not known.
  std::string unit{};                                           ///< Of those three.
  std::string spacing_unit{};                                   ///< Of the last, if that is another.
  double frame_interval = 0;
  std::string time_unit{};
  std::vector<std::string> channel_names{};

  bool operator==(const Hyperstack&) const = default;
};

/// GeoTIFF's and GDAL's tags, as they stand in the file.
struct Georeference {
  /// For an image that starts at pixel (x, y) of this one.
  Georeference moved_to(double x, double y) const;

  std::vector<double> pixel_scale{}, tie_points{}, transformation{}, double_parameters{},
      rational_polynomials{};
  std::vector<std::uint16_t> keys{};
  std::string text_parameters{}, gdal_metadata{};

  bool operator==(const Georeference&) const = default;
};

/// Operations hand it on from an Image to their result.
struct Metadata {
  /// Without the profile, the resolution and EXIF.
  Metadata stripped() const;

  /// The colour and resolution chunks of a PNG, as they stood in the file. In a PNG they replace `profile`
  /// and `resolution`.
  std::vector<std::byte> png_chunks{};
  /// The number of axes of a .npy array. With 0, a written array has YX, and those of T, Z and C that it
  /// needs.
  int axes = 0;
  /// Their letters, as in "ZYX", if they were named.
  std::string axis_letters{};
  std::vector<std::byte> profile{};  ///< ICC
  std::optional<Resolution> resolution{};
  std::vector<std::byte> exif{};  ///< As in a PNG's eXIf chunk: upright, and without a thumbnail.
  std::optional<double> nodata{};
  std::optional<Hyperstack> hyperstack{};
  std::optional<Georeference> georeference{};
  /// Whether the first three channels are red, green and blue. By default they are if there are no others but
  /// alpha.
  std::optional<bool> is_rgb{};
};

}  // namespace clfilter
