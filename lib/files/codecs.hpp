// The image formats. A decoder's FileError gives the cause, and its caller adds the file's name.
#pragma once

#include <clfilter/files.hpp>

#include "files/bytes.hpp"

namespace clfilter::detail {

/// Of a picture. A .npy array is limited by its file's size alone.
constexpr std::size_t most_file_pixels = std::size_t{1} << 30;

/// Refuses a declared size beyond the limit, or beyond the `most_held` pixels that the file's data could
/// give.
void require_believable(std::size_t width, std::size_t height, std::size_t most_held);

/// For a sound file of a kind that no decoder takes. `kind` is as in "a JPEG of 12 bits".
[[noreturn]] void refuse_kind(std::string_view kind);

/// What a decoder had to leave out or guess.
using Warnings = std::vector<std::string>;
constexpr const char* profile_is_dropped =
    "the colour profile is dropped, so colours may look different; only PNG to PNG keeps it";

Image decode_png(Bytes file, Warnings& warnings);
std::vector<std::byte> encode_png(const Image& image, int compression);

struct PngChunks {
  std::vector<Bytes> before_pixels;  ///< The signature, and the chunks that say how to read the pixels.
  std::vector<Bytes> pixels;         ///< The contents of the IDATs.
  std::vector<std::byte> kept;       ///< The colour and resolution chunks.
  int orientation = 1;
};
/// Checks that the file is whole, chunk by chunk.
PngChunks walk_png_chunks(Bytes file, Warnings& warnings);
bool has_colour_profile(const Metadata& metadata);

Image decode_jpeg(Bytes file, Warnings& warnings);
std::vector<std::byte> encode_jpeg(const Image& image, int quality);

/// 1 to 8, from EXIF data with or without JPEG's "Exif" before it. 1, which is upright, where it does not
/// say.
int exif_orientation(Bytes exif);
Image make_upright(Image image, int orientation);

Image decode_pnm(Bytes file, Warnings& warnings);
Image decode_bmp(Bytes file, Warnings& warnings);

/// `axes` is as in ReadOptions.
Image decode_npy(Bytes file, std::string_view axes);
/// Any array of numbers, as weights are saved.
struct NumberArray {
  std::vector<std::size_t> sizes;
  std::vector<double> values;  ///< With the last axis running fastest.
};
NumberArray decode_npy_numbers(Bytes file);
/// The samples in the order of the file's axes, where that is not the image's own.
std::optional<std::vector<std::byte>> rearranged_for_npy(const Image& image);
/// What stands before the samples.
std::string npy_header(const Image& image);
inline bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

bool is_tga(Bytes head);
Image decode_tga(Bytes file, Warnings& warnings);
/// PNG of 8 bits, BMP or TGA, of less than `most_stb_bytes`.
std::vector<std::byte> encode_with_stb(Format format, const Image& image, int compression);
constexpr std::size_t most_stb_bytes = std::size_t{1} << 30;

template <class Number>
Number read_number(Bytes bytes, std::size_t at, bool big_endian) {
  Number value = 0;
  for (std::size_t k = 0; k < sizeof value; ++k) {
    value = static_cast<Number>(value << 8 |
                                std::to_integer<Number>(bytes[at + (big_endian ? k : sizeof value - 1 - k)]));
  }
  return value;
}

}  // namespace clfilter::detail
