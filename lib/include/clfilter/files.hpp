#pragma once

#include <clfilter/footprint.hpp>
#include <clfilter/image.hpp>
#include <clfilter/kernel.hpp>
#include <clfilter/path.hpp>
#include <clfilter/user_filter.hpp>

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfilter {

enum class Format { png, jpeg, bmp, tga, npy, tiff, ppm, nifti, nifti_gz };

/// The format that write_image() chooses for this name's extension, in any letter case.
Format format_of(const std::filesystem::path& path);

/// What the samples of a file with a palette are.
enum class PaletteUse {
  automatic,  ///< Classes in a map, and otherwise colours. A TIFF's ramp from black to white is grey.
  classes,    ///< The numbers themselves.
  colours,
};
PaletteUse parse_palette_use(std::string_view text);

struct ReadOptions {
  /// Is called with what had to be passed over, such as a damaged colour profile.
  std::function<void(const std::string&)> warn{};
  /// The letters of the file's axes, as axes_for() takes them. A picture's are YX or YXC. They rename a
  /// TIFF's own.
  std::string axes{};
  PaletteUse palette = PaletteUse::automatic;
  /// Which image to read of a file that has several, counting from 0. Without it such a file is an error.
  std::optional<std::size_t> series{};
  /// A file of one image gives that, whatever `series` is. This suits options that serve several files.
  bool series_is_optional = false;
};

struct WriteOptions {
  int quality = 90;     ///< JPEG: 1 to 100
  int compression = 1;  ///< PNG, TIFF and .nii.gz: 0 (none) to 9 (smallest)
  /// Is called with what could not be kept, such as a colour profile or the replaced file's owner.
  std::function<void(const std::string&)> warn{};
  std::optional<Format> format{};  ///< In place of the one that the extension names.
  /// An existing file is replaced only once the new one is on the disk, so that a power cut cannot lose both.
  bool flushes = true;
  int tile = 0;      ///< TIFF: the side of its tiles, a multiple of 16. With 0 it has strips.
  bool cog = false;  ///< TIFF: a cloud-optimised GeoTIFF, with overviews and by default tiles of 512.
};

/// Reads PNG, JPEG, TIFF, NIfTI, BMP, TGA, PBM, PGM, PPM or .npy, known by content. It obeys a world file and
/// GDAL's .aux.xml and .msk beside it.
Image read_image(const std::filesystem::path& path, const ReadOptions& options = {});
Image decode_image(std::span<const std::byte> file, const ReadOptions& options = {});

/// The file appears whole or not at all, and a failure leaves an existing file as it was. GDAL's files
/// beside it, which described the old one, are removed. A name that ends in .ome.tif gives an OME-TIFF.
void write_image(const std::filesystem::path& path, const Image& image, const WriteOptions& options = {});
void write_image(const std::filesystem::path& path, ConstView image, const WriteOptions& options = {},
                 const Metadata& metadata = {});
std::vector<std::byte> encode_image(Format format, const Image& image, const WriteOptions& options = {});

/// The file that write_image() writes for this name: symbolic links are followed, also to a file that does
/// not exist yet.
std::filesystem::path file_behind(const std::filesystem::path& path);

/// Throws InvalidArgument, naming the remedy, if the format cannot hold an image of this shape.
void require_writable(Format format, const Shape& shape, const Metadata& metadata = {});

/// Reads weights from a text file, a .npy file or an image of one channel.
Kernel read_kernel(const std::filesystem::path& path);
/// Reads a preset ("gaussian:2") or weights ("1 2 1; 2 4 2; 1 2 1").
Kernel parse_kernel(std::string_view text);
/// What the command does with K: a preset, else a file, else weights.
Kernel load_kernel(const std::string& preset_file_or_text);
/// Text that parse_kernel() reads back to an equal kernel.
std::string to_string(const Kernel& kernel);

/// Reads "N", "WxH" or "WxHxD".
Window parse_window(std::string_view text);
/// Reads a size, "disk:R", "ball:R", "diamond:R" or "cross:R", else a kernel file or weights, of which the
/// nonzero count.
Footprint load_footprint(const std::string& text);

/// Reads a filter's source from a file.
UserFilter read_filter(const std::filesystem::path& path);

}  // namespace clfilter
