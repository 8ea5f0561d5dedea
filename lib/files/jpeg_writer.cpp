#include <cmath>

#include "files/libjpeg.hpp"
#include "files/xmp.hpp"

namespace clfilter::detail {
namespace {

/// JFIF has whole numbers of 16 bits.
void set_density(jpeg_compress_struct& info, Resolution resolution) {
  const auto scale = [&](double factor) { resolution.x *= factor, resolution.y *= factor; };
  if (resolution.unit == Resolution::Unit::none) scale(1000 / std::max(resolution.x, resolution.y));
  if (resolution.unit == Resolution::Unit::centimetre && resolution.x != std::round(resolution.x) &&
      resolution.x < 20000)
    scale(2.54), resolution.unit = Resolution::Unit::inch;
  if (std::min(resolution.x, resolution.y) < 0.5 || std::max(resolution.x, resolution.y) > UINT16_MAX) return;
  info.density_unit = static_cast<UINT8>(resolution.unit);
  info.X_density = static_cast<UINT16>(std::lround(resolution.x));
  info.Y_density = static_cast<UINT16>(std::lround(resolution.y));
}

class JpegEncoder final : public Encoder {
 public:
  explicit JpegEncoder(const EncoderSetup& setup) : shape_(setup.shape), destination_(setup.output) {
    const Metadata& metadata = setup.metadata;
    std::vector<std::pair<int, std::string>> segments;
    const auto add = [&](int marker, std::string_view mark, std::string_view contents, std::size_t size) {
      if (size > 0 && size <= most_jpeg_segment) segments.emplace_back(marker, cat(mark, contents));
    };
    add(JPEG_APP0 + 1, {"Exif\0\0", 6}, as_text(metadata.exif), metadata.exif.size());
    add(JPEG_APP0 + 1, jpeg_xmp_mark, metadata.xmp, metadata.xmp.size());
    add(JPEG_APP0 + 13, jpeg_photoshop_mark, as_photoshop_resource(metadata.iptc), metadata.iptc.size());
    auto& info = jpeg_.info;
    jpeg_.guarded([&] {
      jpeg_create_compress(&info);
      info.dest = &destination_;
      info.image_width = shape_.width;
      info.image_height = shape_.height;
      info.input_components = shape_.channels;
      info.in_color_space = shape_.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
      jpeg_set_defaults(&info);
      jpeg_set_quality(&info, setup.options.quality, TRUE);
      if (setup.options.quality >= 90) info.comp_info[0].h_samp_factor = info.comp_info[0].v_samp_factor = 1;
      if (metadata.resolution) set_density(info, *metadata.resolution);
      jpeg_start_compress(&info, TRUE);
      for (const auto& segment : segments)
        jpeg_write_marker(&info, segment.first, reinterpret_cast<const JOCTET*>(segment.second.data()),
                          segment.second.size());
      if (!metadata.profile.empty())
        jpeg_write_icc_profile(&info, reinterpret_cast<const JOCTET*>(metadata.profile.data()),
                               metadata.profile.size());
    });
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    jpeg_.guarded([&] {
      for (std::size_t y = 0; y < rows; ++y) {
        auto* row = reinterpret_cast<JSAMPLE*>(const_cast<std::byte*>(from + y * shape_.row_bytes()));
        jpeg_write_scanlines(&jpeg_.info, &row, 1);
      }
      if (first + rows == shape_.height) jpeg_finish_compress(&jpeg_.info);
    });
    if (destination_.fault) std::rethrow_exception(destination_.fault);
  }

 private:
  Shape shape_;
  JpegDestination destination_;
  Jpeg<jpeg_compress_struct> jpeg_{"the JPEG cannot be encoded"};
};

}  // namespace

std::unique_ptr<Encoder> make_jpeg_encoder(const EncoderSetup& setup) {
  return std::make_unique<JpegEncoder>(setup);
}

}  // namespace clfilter::detail
