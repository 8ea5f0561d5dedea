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

/// What a decoder had to leave out or guess.
using Warnings = std::vector<std::string>;
constexpr const char* profile_is_dropped =
    "the colour profile is dropped, so colours may look different; PNG, JPEG and TIFF keep it";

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
  int orientation = 1;       ///< As EXIF numbers them. Only a flat image has another.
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

// `axes` is as in ReadOptions. The file outlives its decoder.
std::unique_ptr<Decoder> open_png(InputFile& file);
std::unique_ptr<Decoder> open_jpeg(InputFile& file);
std::unique_ptr<Decoder> open_tiff(InputFile& file, const std::string& axes);
std::unique_ptr<Decoder> open_npy(InputFile& file, const std::string& axes);

std::unique_ptr<Encoder> make_png_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_jpeg_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_tiff_encoder(const EncoderSetup& setup);
std::unique_ptr<Encoder> make_npy_encoder(const EncoderSetup& setup);
/// For BMP and TGA, of less than `most_stb_bytes`.
std::unique_ptr<Encoder> make_stb_encoder(Format format, const EncoderSetup& setup);
constexpr std::size_t most_stb_bytes = std::size_t{1} << 30;

/// Passes over one that says nothing.
inline void set_resolution(Metadata& metadata, const Resolution& given) {
  const auto is_sound = [](double value) { return value > 1e-9 && value < 1e12; };
  if (is_sound(given.x) && is_sound(given.y) && (given.unit != Resolution::Unit::none || given.x != given.y))
    metadata.resolution = given;
}

Image make_upright(Image image, int orientation);

Image decode_pnm(Bytes file, Warnings& warnings);
Image decode_bmp(Bytes file, Warnings& warnings);

/// Any array of numbers, as weights are saved.
struct NumberArray {
  std::vector<std::size_t> sizes;
  std::vector<double> values;  ///< With the last axis running fastest.
};
NumberArray decode_npy_numbers(Bytes file);

inline bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

bool is_tga(Bytes head);
Image decode_tga(Bytes file, Warnings& warnings);
}  // namespace clfilter::detail
