// The image formats. A decoder's FileError gives the cause, and its caller adds the file's name.
#pragma once

#include <clfilter/files.hpp>

#include "files/bytes.hpp"
#include "platform/new_file.hpp"

namespace clfilter::detail {

/// Of a picture that is decoded whole.
constexpr std::size_t most_file_pixels = std::size_t{1} << 30;

/// Refuses a declared size beyond the `most_held` pixels that the file's data could give.
void require_held(std::size_t width, std::size_t height, std::size_t most_held);
/// Likewise, and beyond most_file_pixels.
void require_believable(std::size_t width, std::size_t height, std::size_t most_held);

/// For a sound file of a kind that no decoder takes. `kind` is as in "a JPEG of 12 bits".
[[noreturn]] void refuse_kind(std::string_view kind);

/// Throws if the name is that of a Zarr store.
void refuse_zarr(const std::filesystem::path& path);

/// What a decoder had to leave out or guess.
using Warnings = std::vector<std::string>;

/// What a decoder is asked for.
struct Request {
  const ReadOptions& options;
  std::filesystem::path path;  ///< Empty for bytes in memory.
};

/// For a format of which only the first image can be read. `what` is as in "the PNG is animated".
void require_one_image(const ReadOptions& options, std::string_view what);
/// Gives the series that was asked for. Throws if there is no such one, or if there are several and none was.
/// The error offers `joined_axes`, unless that is empty.
std::size_t chosen_series(const ReadOptions& options, std::size_t count, const std::string& joined_axes = "");

/// An open file. Rows count on through slices and frames, and lie in memory without gaps.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// The calls go from the top down, and all but the last take a multiple of `grain`.
  virtual void read(std::size_t first, std::size_t rows, std::byte* to) = 0;

  const char* format = "";
  Shape shape;  ///< As it is stored.
  Metadata metadata;
  Warnings warnings;
  std::size_t grain = 1;
  bool needs_whole = false;  ///< One call must take all rows.
  int orientation = 1;       ///< As EXIF numbers them.
};

/// A file that is being written. Rows come as a Decoder gives them, and its bytes do not depend on how many
/// at a time.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  /// The call with the last row completes the file.
  virtual void write(std::size_t first, std::size_t rows, const std::byte* from) = 0;

  std::size_t grain = 1;
};

/// All that an encoder is made of. It outlives the encoder.
struct EncoderSetup {
  Output& output;
  Shape shape;
  Metadata metadata;
  WriteOptions options;
};

// The file outlives its decoder.
std::unique_ptr<Decoder> open_png(InputFile& file, const Request& request);
std::unique_ptr<Decoder> open_jpeg(InputFile& file, const Request& request);
std::unique_ptr<Decoder> open_tiff(InputFile& file, const Request& request);
std::unique_ptr<Decoder> open_npy(InputFile& file, const Request& request);
/// Plain, or packed by gzip.
std::unique_ptr<Decoder> open_nifti(InputFile& file, const Request& request);

constexpr bool is_nifti(Format format) { return format == Format::nifti || format == Format::nifti_gz; }
/// Whether it holds only one flat image of 8 or 16 bits.
constexpr bool is_picture(Format format) {
  return format != Format::tiff && format != Format::npy && !is_nifti(format);
}

std::unique_ptr<Encoder> make_png_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_jpeg_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_tiff_encoder(const EncoderSetup& setup);
/// Grey is written as a PGM, which programs that read PPM take too.
std::unique_ptr<Encoder> make_ppm_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_npy_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_cog_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_nifti_encoder(Format format, const EncoderSetup& setup);
/// What a TIFF of this image cannot hold of the metadata.
std::vector<std::string> losses_in_tiff(const Shape& shape, const Metadata& metadata);
/// For BMP and TGA, of less than `most_stb_bytes`.
std::unique_ptr<Encoder> make_stb_encoder(Format format, const EncoderSetup& setup);
constexpr std::size_t most_stb_bytes = std::size_t{1} << 30;

/// The metadata that fits in one of a JPEG's segments, after the mark of its kind.
constexpr std::size_t most_jpeg_segment = 65500;

/// Passes over one that says nothing.
inline void set_resolution(Metadata& metadata, const Resolution& given) {
  const auto is_sound = [](double value) { return value > 1e-9 && value < 1e12; };
  if (is_sound(given.x) && is_sound(given.y) && (given.unit != Resolution::Unit::none || given.x != given.y))
    metadata.resolution = given;
}

/// Whether all channels have the same scale and offset, if they have any.
inline bool has_one_scale(const Metadata& metadata) {
  return std::ranges::all_of(metadata.calibration, [&](const Calibration& channel) {
    return channel.scale == metadata.calibration[0].scale && channel.offset == metadata.calibration[0].offset;
  });
}

/// Whether each entry of a palette is the grey that its number stands for.
bool is_grey_ramp(const Palette& palette);

/// Makes i32 of integers of 64 bits, and throws for one that does not fit. `nodata` becomes the lowest i32.
void narrow_integers(Bytes wide, bool is_signed, std::optional<double> nodata, std::byte* to);

/// Reads all of a decoder's image, in which 0 stands for a missing sample.
std::shared_ptr<const MissingMask> read_mask(Decoder& decoder);

/// Whether a file that starts so is a PNG, a JPEG, a TIFF, a .npy array or perhaps a NIfTI scan.
bool is_image(std::string_view head);

Image make_upright(Image image, int orientation);

Image decode_pnm(Bytes file, const ReadOptions& options, Warnings& warnings);
Image decode_bmp(Bytes file, const ReadOptions& options, Warnings& warnings);

/// Any array of numbers, as weights are saved.
struct NumberArray {
  std::vector<std::size_t> sizes;
  std::vector<double> values;  ///< With the last axis running fastest.
};
NumberArray decode_npy_numbers(Bytes file);

inline bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

inline bool is_gzip(std::string_view head) { return head.starts_with("\x1F\x8B\x08"); }
/// 1 or 2 for a file that starts with a NIfTI header, and otherwise 0.
int nifti_version_of(std::string_view head);

bool is_tga(Bytes head);
Image decode_tga(Bytes file, const ReadOptions& options, Warnings& warnings);
}  // namespace clfilter::detail
