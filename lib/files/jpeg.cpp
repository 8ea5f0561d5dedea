#include <clfilter/error.hpp>

#include <cstdio>  // jpeglib.h uses FILE, and does not include it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <csetjmp>
#include <cstdlib>
#include <optional>

#include "files/codecs.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

/// A libjpeg object. libjpeg is C, and reports an error by a jump.
template <class Info>
class Jpeg {
 public:
  explicit Jpeg(const char* failure) : failure_(failure) {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = [](j_common_ptr common) {
      std::longjmp(static_cast<Jpeg*>(common->client_data)->escape_, 1);
    };
    // libjpeg only warns of data that is damaged or missing, and makes up the pixels.
    errors_.emit_message = [](j_common_ptr common, int level) {
      const int code = common->err->msg_code;
      const bool before_pixels =
          common->is_decompressor != 0 && reinterpret_cast<j_decompress_ptr>(common)->input_scan_number == 0;
      const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
                            (code == JWRN_EXTRANEOUS_DATA && before_pixels);
      if (level < 0 && !harmless) common->err->error_exit(common);
    };
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&info)); }

  /// `calls` may hold nothing that has a destructor.
  template <class Calls>
  void guarded(Calls&& calls) {
    if (setjmp(escape_) == 0) return calls();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info), message.data());
    throw FileError(cat(failure_, " (", message.data(), ")"));
  }

  Info info{};

 private:
  const char* failure_;
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
};

/// Adobe's programs, which write nearly all such files, store each ink inverted.
Image inks_to_rgb(const Image& inks, bool inverted) {
  Image rgb({inks.shape().width, inks.shape().height, 3});
  const auto* from = inks.row<std::uint8_t>(0);
  const auto light = [&](std::size_t k) { return inverted ? from[k] : 255 - from[k]; };
  for (std::size_t k = 0; k < rgb.shape().bytes(); ++k) {
    rgb.row<std::uint8_t>(0)[k] = (light(k / 3 * 4 + k % 3) * light(k / 3 * 4 + 3) + 127) / 255;
  }
  return rgb;
}

}  // namespace

Image decode_jpeg(Bytes file) {
  Jpeg<jpeg_decompress_struct> jpeg("the JPEG is damaged, cut off, or of a kind that clfilter does not read");
  auto& info = jpeg.info;
  jpeg.guarded([&] {
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_save_markers(&info, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info, TRUE);
    jpeg_calc_output_dimensions(&info);
  });
  // Huffman coding spends at least a bit on each block of 64 pixels.
  require_believable(info.output_width, info.output_height,
                     info.arith_code != 0 ? SIZE_MAX : 512 * file.size());
  int orientation = 1;
  for (const auto* marker = info.marker_list; marker != nullptr && orientation == 1; marker = marker->next) {
    orientation = exif_orientation(std::as_bytes(std::span(marker->data, marker->data_length)));
  }

  Image image({info.output_width, info.output_height, info.output_components});
  jpeg.guarded([&] {
    jpeg_start_decompress(&info);
    while (info.output_scanline < info.output_height) {
      auto* row = image.row<JSAMPLE>(info.output_scanline);
      jpeg_read_scanlines(&info, &row, 1);
    }
    jpeg_finish_decompress(&info);
  });
  if (image.shape().channels == 4) image = inks_to_rgb(image, info.saw_Adobe_marker != 0);
  return make_upright(std::move(image), orientation);
}

std::vector<std::byte> encode_jpeg(const Image& image, int quality) {
  Jpeg<jpeg_compress_struct> jpeg("the JPEG cannot be encoded");
  auto& info = jpeg.info;
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg.guarded([&] {
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &data, &size);
    info.image_width = image.shape().width;
    info.image_height = image.shape().height;
    info.input_components = image.shape().channels;
    info.in_color_space = image.shape().channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, quality, TRUE);
    if (quality >= 90) info.comp_info[0].h_samp_factor = info.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&info, TRUE);
    while (info.next_scanline < info.image_height) {
      auto* row = const_cast<JSAMPLE*>(image.row<JSAMPLE>(info.next_scanline));
      jpeg_write_scanlines(&info, &row, 1);
    }
    jpeg_finish_compress(&info);
  });
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner(data, std::free);
  const Bytes bytes = std::as_bytes(std::span(data, size));
  return {bytes.begin(), bytes.end()};
}

}  // namespace clfilter::detail
