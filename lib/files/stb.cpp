// The formats that go through stb_image and stb_image_write.

#include <clfilter/error.hpp>

#include <cstring>

#include "files/codecs.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

#define STB_IMAGE_STATIC
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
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

/// From the two bytes of each pixel: alpha in the highest bit, and then red, green and blue.
Image from_five_bits_each(const Image& packed) {
  Image image({packed.shape().width, packed.shape().height, 4, SampleType::u8, true});
  for (std::size_t k = 0; k < packed.shape().bytes() / 2; ++k) {
    const auto bits = read_number<std::uint16_t>({packed.row(0) + 2 * k, 2}, 0, false);
    auto* pixel = image.row<std::uint8_t>(0) + 4 * k;
    for (int c = 0; c < 3; ++c) pixel[c] = static_cast<std::uint8_t>((bits >> (10 - 5 * c) & 31) * 255 / 31);
    pixel[3] = bits >> 15 != 0 ? 255 : 0;
  }
  return image;
}

/// It takes all rows at once.
class StbEncoder final : public Encoder {
 public:
  StbEncoder(Format format, const EncoderSetup& setup) : format_(format), setup_(setup) {
    grain = setup.shape.height;
  }

  void write(std::size_t, std::size_t, const std::byte* from) override {
    std::string file;
    const auto append = [](void* to, void* data, int size) {
      static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
    };
    const Shape& shape = setup_.shape;
    const auto encode = format_ == Format::bmp ? stbi_write_bmp_to_func : stbi_write_tga_to_func;
    if (encode(append, &file, static_cast<int>(shape.width), static_cast<int>(shape.height), shape.channels,
               from) == 0)
      throw Error("the image cannot be encoded");
    setup_.output.append(as_bytes(file));
  }

 private:
  Format format_;
  const EncoderSetup& setup_;
};

}  // namespace

bool is_tga(Bytes head) {
  int width = 0;
  int height = 0;
  return head.size() >= 18 && read_size(head, width, height);
}

Image decode_tga(Bytes file, const ReadOptions&, Warnings&) {
  const auto refuse = [] { return FileError("the TGA is damaged"); };
  int width = 0;
  int height = 0;
  int channels = 0;
  if (!read_size(file, width, height)) throw refuse();
  require_believable(width, height, 64 * file.size());
  const TgaLayout layout(file);

  // stb_image drops the single bit of alpha in a pixel of 16 bits. Told that those are grey, it gives their
  // bytes.
  constexpr std::size_t kind_at = 2, bits_at = 16;
  const bool has_alpha_bit = layout.has_alpha_bits && file[bits_at] == std::byte{16} &&
                             (file[kind_at] & std::byte{7}) == std::byte{2};
  std::vector<std::byte> as_grey(file.begin(), has_alpha_bit ? file.end() : file.begin());
  if (has_alpha_bit) as_grey[kind_at] |= std::byte{1};

  StbFeed feed{has_alpha_bit ? Bytes(as_grey) : file};
  const stbi_io_callbacks callbacks{StbFeed::read, StbFeed::skip, StbFeed::at_end};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&callbacks, &feed, &width, &height, &channels, 0), stbi_image_free);
  if (feed.ran_out) throw FileError("the TGA is cut off");
  if (!pixels) throw refuse();
  const Shape shape{static_cast<std::size_t>(width), static_cast<std::size_t>(height), channels,
                    SampleType::u8, channels % 2 == 0};
  Image image(ConstView(pixels.get(), shape));
  if (has_alpha_bit) image = from_five_bits_each(image);
  // Many writers declare no alpha bits and store alpha all the same, or declare one and never set it.
  if (shape.alpha && (!layout.has_alpha_bits || has_alpha_bit) && is_wholly_transparent(image))
    make_opaque(image);
  constexpr int mirrored = 2;  // As EXIF numbers orientations.
  return make_upright(std::move(image), layout.right_to_left ? mirrored : 1);
}

std::unique_ptr<Encoder> make_stb_encoder(Format format, const EncoderSetup& setup) {
  return std::make_unique<StbEncoder>(format, setup);
}

}  // namespace clfilter::detail
