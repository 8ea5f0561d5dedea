// The formats that go through stb_image and stb_image_write.

#include <clfilter/error.hpp>

#include <libdeflate.h>

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "files/codecs.hpp"
#include "platform/memory.hpp"
#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

/// stb's own setting is one for all threads.
thread_local int png_compression = 1;

unsigned char* compress_for_stb(const unsigned char* data, int size, int* compressed_size, int /*level*/) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(png_compression), libdeflate_free_compressor);
  if (!compressor) return nullptr;
  const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), size);
  auto* compressed = static_cast<unsigned char*>(allocate_pages(room));
  if (compressed != nullptr)
    *compressed_size =
        static_cast<int>(libdeflate_zlib_compress(compressor.get(), data, size, compressed, room));
  return compressed;
}

}  // namespace
}  // namespace clfilter::detail

#define STB_IMAGE_STATIC
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_MALLOC clfilter::detail::allocate_pages
#define STBIW_REALLOC std::realloc
#define STBIW_FREE std::free
#define STBIW_ZLIB_COMPRESS clfilter::detail::compress_for_stb
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, size)
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>

namespace clfilter::detail {
namespace {

/// Feeds stb, which takes a file that ends early as going on with zeros, and notices when it does.
struct StbFeed {
  static int read(void* self, char* to, int size) {
    auto& feed = *static_cast<StbFeed*>(self);
    if (feed.stb_buffer == nullptr) feed.stb_buffer = to;
    const std::size_t count = std::min<std::size_t>(size, feed.rest.size());
    // stb fills its own buffer ahead of need, and asks for exactly what it needs anywhere else.
    feed.ran_out =
        feed.ran_out || (to == feed.stb_buffer ? count == 0 : count < static_cast<std::size_t>(size));
    std::memcpy(to, feed.rest.data(), count);
    feed.rest = feed.rest.subspan(count);
    return static_cast<int>(count);
  }
  static void skip(void* self, int size) {
    Bytes& rest = static_cast<StbFeed*>(self)->rest;
    rest = rest.subspan(std::min<std::size_t>(size, rest.size()));
  }
  static int at_end(void* self) { return static_cast<StbFeed*>(self)->rest.empty() ? 1 : 0; }

  Bytes rest;
  const char* stb_buffer = nullptr;
  bool ran_out = false;
};

bool read_size(Bytes file, int& width, int& height) {
  const auto size = static_cast<int>(std::min<std::size_t>(file.size(), INT32_MAX));
  return stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), size, &width, &height,
                               nullptr) != 0;
}

/// What stb_image does not look at in a TGA's header.
struct TgaLayout {
  explicit TgaLayout(Bytes file) {
    const auto descriptor = std::to_integer<unsigned>(file[17]);
    has_alpha_bits = (descriptor & 0x0f) != 0;
    right_to_left = (descriptor & 0x10) != 0;
    if ((descriptor & 0xc0) != 0) refuse_kind("a TGA with interleaved rows");
    if (file[1] != std::byte{0} && read_number<std::uint16_t>(file, 3, false) != 0)
      refuse_kind("a TGA whose palette does not start at 0");
  }

  bool has_alpha_bits;
  bool right_to_left;
};

bool is_wholly_transparent(const Image& image) {
  const Shape& shape = image.shape();
  for (std::size_t k = shape.channels - 1; k < shape.bytes(); k += shape.channels) {
    if (image.row(0)[k] != std::byte{0}) return false;
  }
  return true;
}

}  // namespace

bool is_tga(Bytes head) {
  int width = 0;
  int height = 0;
  return head.size() >= 18 && read_size(head, width, height);
}

Image decode_tga(Bytes file, Warnings& warnings) {
  const auto refuse = [] { return FileError("the TGA is damaged"); };
  int width = 0;
  int height = 0;
  int channels = 0;
  if (!read_size(file, width, height)) throw refuse();
  require_believable(width, height, 64 * file.size());
  const TgaLayout layout(file);

  StbFeed feed{file};
  const stbi_io_callbacks callbacks{StbFeed::read, StbFeed::skip, StbFeed::at_end};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&callbacks, &feed, &width, &height, &channels, 0), stbi_image_free);
  if (feed.ran_out) throw FileError("the TGA is cut off");
  if (!pixels) throw refuse();
  const Shape shape{static_cast<std::size_t>(width), static_cast<std::size_t>(height), channels,
                    SampleType::u8, channels % 2 == 0};
  Image image(ConstView(pixels.get(), shape));
  if (layout.has_alpha_bits && !shape.alpha && file[16] == std::byte{16})
    warnings.emplace_back("the TGA's single bit of alpha is dropped");
  // Many writers declare no alpha bits and store alpha all the same, so only zeros count as padding.
  if (shape.alpha && !layout.has_alpha_bits && is_wholly_transparent(image)) make_opaque(image);
  constexpr int mirrored = 2;  // As EXIF numbers orientations.
  return make_upright(std::move(image), layout.right_to_left ? mirrored : 1);
}

std::vector<std::byte> encode_with_stb(Format format, const Image& image, int compression) {
  // Trying every row filter takes most of stb's time. Each row as its difference from the one above does
  // well.
  static std::once_flag configured;
  std::call_once(configured, [] { stbi_write_force_png_filter = 2; });
  png_compression = compression;

  std::vector<std::byte> file;
  const auto append = [](void* to, void* data, int size) {
    auto& bytes = *static_cast<std::vector<std::byte>*>(to);
    bytes.insert(bytes.end(), static_cast<std::byte*>(data), static_cast<std::byte*>(data) + size);
  };
  const auto width = static_cast<int>(image.shape().width);
  const auto height = static_cast<int>(image.shape().height);
  const int channels = image.shape().channels;
  const auto write = format == Format::bmp ? stbi_write_bmp_to_func : stbi_write_tga_to_func;
  const int done = format == Format::png
                       ? stbi_write_png_to_func(append, &file, width, height, channels, image.row(0), 0)
                       : write(append, &file, width, height, channels, image.row(0));
  if (done == 0) throw Error("not enough host memory to encode the image");
  return file;
}

}  // namespace clfilter::detail
