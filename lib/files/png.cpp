#include <clfilter/error.hpp>

#include <libdeflate.h>
#include <spng.h>

#include <algorithm>
#include <cstdlib>

#include "files/codecs.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

using Spng = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";
/// A chunk's length, name and checksum.
constexpr std::size_t chunk_frame = 12;
constexpr std::size_t header_end = png_signature.size() + chunk_frame + 13;

void check_spng(int code, const char* failure = "the PNG is damaged") {
  if (code != 0) throw FileError(cat(failure, " (", spng_strerror(code), ")"));
}

/// The channels that a PNG is read into, and libspng's name for that.
std::pair<int, int> layout_of(const spng_ihdr& header, bool transparent) {
  const bool deep = header.bit_depth == 16;
  switch (header.color_type) {
    case SPNG_COLOR_TYPE_GRAYSCALE:
      if (transparent) return {2, deep ? SPNG_FMT_GA16 : SPNG_FMT_GA8};
      return {1, header.bit_depth < 8 ? SPNG_FMT_G8 : SPNG_FMT_PNG};
    case SPNG_COLOR_TYPE_GRAYSCALE_ALPHA:
      return {2, SPNG_FMT_PNG};
    case SPNG_COLOR_TYPE_TRUECOLOR_ALPHA:
      return {4, SPNG_FMT_PNG};
    default:
      if (transparent) return {4, deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8};
      return {3, deep ? SPNG_FMT_PNG : SPNG_FMT_RGB8};
  }
}

std::vector<std::byte> encode_with_spng(const Image& image, int compression) {
  const Shape& shape = image.shape();
  constexpr std::array<std::uint8_t, 4> colour_types{SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA,
                                                     SPNG_COLOR_TYPE_TRUECOLOR, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  spng_ihdr header{};
  header.width = shape.width;
  header.height = shape.height;
  header.bit_depth = 8 * size_of(shape.type);
  header.color_type = colour_types.at(shape.channels - 1);

  const auto check = [](int code) { check_spng(code, "the PNG cannot be encoded"); };
  const Spng encoder(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  check(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_option(encoder.get(), SPNG_IMG_COMPRESSION_LEVEL, compression));
  check(spng_set_option(encoder.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
  check(spng_set_ihdr(encoder.get(), &header));
  check(spng_encode_image(encoder.get(), image.row(0), shape.bytes(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int code = 0;
  const std::unique_ptr<void, decltype(&std::free)> file(spng_get_png_buffer(encoder.get(), &size, &code), std::free);
  check(code);
  const auto* first = static_cast<const std::byte*>(file.get());
  return {first, first + size};
}

}  // namespace

std::vector<std::byte> walk_png_chunks(Bytes file) {
  if (!as_text(file).starts_with(png_signature)) throw FileError("the PNG's signature is damaged, as by a transfer in text mode");
  constexpr std::array<std::string_view, 6> kept_names{"iCCP", "sRGB", "gAMA", "cHRM", "cICP", "pHYs"};
  std::vector<std::byte> kept;
  for (Bytes rest = file.subspan(png_signature.size());;) {
    const std::size_t length = rest.size() >= chunk_frame ? read_number<std::uint32_t>(rest, 0, true) : 0;
    if (rest.size() < chunk_frame + length) throw FileError("the PNG is cut off");
    const Bytes chunk = rest.first(chunk_frame + length);
    const std::string_view name = as_text(chunk.subspan(4, 4));
    if (libdeflate_crc32(0, name.data(), 4 + length) != read_number<std::uint32_t>(chunk, 8 + length, true)) {
      throw FileError(cat("the PNG is damaged (the checksum of the chunk at byte ", file.size() - rest.size(), " is wrong)"));
    }
    if (name == "IEND") return kept;
    if (std::ranges::find(kept_names, name) != kept_names.end()) kept.insert(kept.end(), chunk.begin(), chunk.end());
    rest = rest.subspan(chunk.size());
  }
}

Image decode_png(Bytes file) {
  const Spng decoder(spng_ctx_new(0), spng_ctx_free);
  check_spng(spng_set_png_buffer(decoder.get(), file.data(), file.size()));
  // Text and profiles are inflated as they are met, and a small file could make them huge.
  check_spng(spng_set_chunk_limits(decoder.get(), std::size_t{256} << 20, std::size_t{256} << 20));
  std::vector<std::byte> kept = walk_png_chunks(file);
  spng_ihdr header{};
  check_spng(spng_get_ihdr(decoder.get(), &header));
  constexpr std::size_t best_deflate_ratio = 1032;
  require_believable(header.width, header.height, file.size() * best_deflate_ratio * 8 / header.bit_depth);

  spng_trns transparency{};
  const int found = spng_get_trns(decoder.get(), &transparency);
  if (found != SPNG_ECHUNKAVAIL) check_spng(found);
  const auto [channels, format] = layout_of(header, found == 0);
  Image image({header.width, header.height, channels, header.bit_depth == 16 ? SampleType::u16 : SampleType::u8, channels % 2 == 0});
  check_spng(spng_decode_image(decoder.get(), image.row(0), image.shape().bytes(), format, found == 0 ? SPNG_DECODE_TRNS : 0));
  image.metadata().png_chunks = std::move(kept);
  return image;
}

std::vector<std::byte> encode_png(const Image& image, int compression) {
  const Shape& shape = image.shape();
  const bool suits_stb = shape.type == SampleType::u8 && shape.bytes() + shape.height < most_stb_bytes;
  std::vector<std::byte> file = suits_stb ? encode_with_stb(Format::png, image, compression) : encode_with_spng(image, compression);
  const std::vector<std::byte>& chunks = image.metadata().png_chunks;
  file.insert(file.begin() + header_end, chunks.begin(), chunks.end());
  return file;
}

}  // namespace clfilter::detail
