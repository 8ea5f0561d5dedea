#include <clfilter/error.hpp>

#include <spng.h>

#include <cstdlib>

#include "files/codecs.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

/// The signature, and IHDR in its frame.
constexpr std::size_t header_end = 8 + 12 + 13;

std::vector<std::byte> encode_with_spng(const Image& image, int compression) {
  const Shape& shape = image.shape();
  constexpr std::array<std::uint8_t, 4> colour_types{
      SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, SPNG_COLOR_TYPE_TRUECOLOR,
      SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  spng_ihdr header{};
  header.width = shape.width;
  header.height = shape.height;
  header.bit_depth = 8 * size_of(shape.type);
  header.color_type = colour_types.at(shape.channels - 1);

  const auto check = [](int code) {
    if (code != 0) throw Error(cat("the PNG cannot be encoded (", spng_strerror(code), ")"));
  };
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                                    spng_ctx_free);
  check(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_option(encoder.get(), SPNG_IMG_COMPRESSION_LEVEL, compression));
  check(spng_set_option(encoder.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
  check(spng_set_ihdr(encoder.get(), &header));
  check(spng_encode_image(encoder.get(), image.row(0), shape.bytes(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int code = 0;
  const std::unique_ptr<void, decltype(&std::free)> file(spng_get_png_buffer(encoder.get(), &size, &code),
                                                         std::free);
  check(code);
  const auto* first = static_cast<const std::byte*>(file.get());
  return {first, first + size};
}

}  // namespace

std::vector<std::byte> encode_png(const Image& image, int compression) {
  const Shape& shape = image.shape();
  const bool suits_stb = shape.type == SampleType::u8 && shape.bytes() + shape.height < most_stb_bytes;
  std::vector<std::byte> file =
      suits_stb ? encode_with_stb(Format::png, image, compression) : encode_with_spng(image, compression);
  const std::vector<std::byte>& chunks = image.metadata().png_chunks;
  file.insert(file.begin() + header_end, chunks.begin(), chunks.end());
  return file;
}

}  // namespace clfilter::detail
