// What a file says beside its pixels. docs/image-files.md says which format holds what.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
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

/// What a channel's samples measure: scale * sample + offset, in `unit`.
struct Calibration {
  double scale = 1;
  double offset = 0;
  std::string unit{};

  bool operator==(const Calibration&) const = default;
};

/// The colours in which the samples of a single channel are shown.
struct Palette {
  std::vector<std::array<std::uint16_t, 4>> colours{};  ///< Red, green, blue and alpha, up to 65535.
  bool holds_classes = false;  ///< The samples are the numbers of classes, and no quantity.

  bool operator==(const Palette&) const = default;
};

/// Which pixels of a flat image are missing, as GDAL's masks say it.
struct MissingMask {
  int channels = 1;             ///< 1, or the image's count if each channel has its own.
  std::vector<bool> missing{};  ///< Row by row, with interleaved channels.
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
  std::string height_unit{};  ///< If it is not `unit`.
  /// For each channel, 256 values of red, then of green and then of blue.
  std::vector<std::array<std::uint8_t, 768>> channel_colours{};
  std::vector<double> display_ranges{};    ///< For each channel, the samples that are shown as its two ends.
  std::vector<std::string> page_labels{};  ///< By frame, then by slice, then by channel.
  /// The other lines of ImageJ's description, such as xorigin, by their keys.
  std::map<std::string, std::string> imagej_keys{};
  /// The other entries of ImageJ's tag, such as "info" and "roi ", by their kinds. Texts are UTF-8.
  std::map<std::string, std::vector<std::string>> imagej_entries{};
  std::string ome_xml{};  ///< With this image alone. The members above replace what it says.

  /// Along X, Y and Z, all in `unit`. 0 where one is not known, or cannot be given in that unit.
  std::array<double, 3> pixel_size() const;

  bool operator==(const Hyperstack&) const = default;
};

/// Where a map lies: GeoTIFF's tags, as they stand in the file.
struct Georeference {
  /// As in GDAL: the map's X is [0] + [1] x + [2] y, and its Y is [3] + [4] x + [5] y, where x and y count
  /// pixels from the image's outer corner.
  using Transform = std::array<double, 6>;

  /// Nothing for a map that has only control points or polynomials.
  std::optional<Transform> transform() const;
  void set_transform(const Transform& transform);
  /// For an image that starts at pixel (x, y) of this one.
  Georeference moved_to(double x, double y) const;
  /// How the pixels of another map differ in place from those of this one, which has this size. Empty if they
  /// do not, as far as the two say.
  std::string difference_from(const Georeference& other, std::size_t width, std::size_t height) const;

  std::vector<double> pixel_scale{}, tie_points{}, transformation{}, double_parameters{},
      rational_polynomials{};
  std::vector<std::uint16_t> keys{};
  std::string text_parameters{};
  std::string well_known_text{};  ///< The coordinate system, where GDAL's file beside the image gave it.
  bool is_from_beside = false;    ///< The position came from a file beside the image, such as a world file.

  bool operator==(const Georeference&) const = default;
};

/// What a NIfTI file says of its scan. The size of a voxel and the time between frames are in a Hyperstack.
struct Scan {
  /// Takes a voxel's indices (x, y, z, 1) to the millimetres of its middle.
  struct Affine {
    int code = 0;  ///< NIfTI's number for the space, such as 1 for the scanner's. 0: there is no affine.
    std::array<std::array<double, 4>, 3> rows{};

    bool operator==(const Affine&) const = default;
  };
  /// How the slices were taken, with NIfTI's numbers. It holds only for the voxels as they were stored.
  struct Acquisition {
    int frequency_axis = 0, phase_axis = 0, slice_axis = 0, slice_order = 0;
    std::int64_t first_slice = 0, last_slice = 0;
    double slice_duration = 0;

    bool operator==(const Acquisition&) const = default;
  };
  /// What the samples are, such as a statistic with its degrees of freedom.
  struct Intent {
    int code = 0;
    std::array<double, 3> parameters{};
    std::string name{};

    bool operator==(const Intent&) const = default;
  };

  /// The one that readers go by.
  const Affine& affine() const { return sform.code != 0 ? sform : qform; }

  Affine qform{}, sform{};
  Acquisition acquisition{};
  Intent intent{};
  int version = 1;
  int axis_count = 2;      ///< A written file has at least so many, up to 4, even if they are 1 long.
  bool names_unit = true;  ///< False if the file names no unit of length, so that millimetres are assumed.
  double first_time = 0;
  std::string description{}, auxiliary_file{};
  std::vector<std::pair<int, std::string>> extensions{};  ///< Each one's code and bytes.

  bool operator==(const Scan&) const = default;
};

/// What a file says beside its samples. Operations on an Image obey it, and give their result what stays
/// true.
struct Metadata {
  /// Without the profile, the resolution, EXIF and the texts.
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

  /// GDAL's NODATA_VALUES: a pixel is missing if all its channels have these values. It replaces `nodata`.
  std::vector<double> nodata_pixel{};
  std::vector<double> nodata_of_channels{};  ///< In place of `nodata`, where the channels differ in it.
  std::shared_ptr<const MissingMask> mask{};
  std::vector<Calibration> calibration{};  ///< Empty, or one for each channel but alpha.
  std::optional<Palette> palette{};
  bool zero_is_white = false;        ///< The samples are shown as a negative.
  std::optional<int> inner_alpha{};  ///< A channel that the file calls alpha, and that is not the last.
  int orientation = 1;               ///< EXIF's, of a stack or a map, which are not turned upright.

  std::string xmp{};
  std::string iptc{};                                 ///< Its records.
  std::vector<std::string> png_texts{};               ///< Whole chunks.
  std::map<std::uint16_t, std::string> tiff_texts{};  ///< By their tags.
  std::string gdal_metadata{};          ///< XML: the items of GDAL's tag that no other member holds.
  std::string gdal_beside{};            ///< Likewise, what GDAL's file beside the image holds.
  std::vector<std::string> not_held{};  ///< What else the file had. Writing names it in a warning.
  std::optional<Scan> scan{};
  bool holds_labels = false;  ///< The samples are the numbers of objects, and no quantity.
};

}  // namespace clfilter
