#include "files/jpeg_leftovers.hpp"
#include "files/libjpeg.hpp"

namespace clfilter::detail {
namespace {

using JpegDecoder = Jpeg<jpeg_decompress_struct>;

/// Whether the scans so far hold every bit of every channel.
bool has_all_scans(const jpeg_decompress_struct& info) {
  for (int c = 0; c < info.num_components; ++c) {
    const auto is_exact = [](int bits_to_come) { return bits_to_come == 0; };
    if (info.comp_info[c].quant_table == nullptr ||
        (info.progressive_mode != 0 && !std::ranges::all_of(info.coef_bits[c], is_exact))) {
      return false;
    }
  }
  return true;
}

/// Follows the decoder, and notes where it leaves bytes unused.
class LeftoverWatch {
 public:
  LeftoverWatch(JpegDecoder& jpeg, Bytes file) : info_(jpeg.info), file_(file) {
    jpeg.tolerates = [this](int code) {
      if (code == JWRN_EXTRANEOUS_DATA && info_.input_scan_number > 0) {
        // It has skipped so many bytes, and has not yet counted the marker after them as read.
        const std::size_t marker = next_jpeg_marker(file_, position());
        positions.push_back(marker - std::min<std::size_t>(info_.err->msg_parm.i[0], marker));
      }
      // At the end of the file libjpeg makes up an end marker. If pixels are missing, it then warns of that.
      if (code == JWRN_JPEG_EOF) ran_out_ = true;
      return code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL || code == JWRN_EXTRANEOUS_DATA ||
             (code == JWRN_JPEG_EOF && info_.arith_code == 0);
    };
  }

  std::size_t position() const { return ran_out_ ? file_.size() : file_.size() - info_.src->bytes_in_buffer; }
  bool ran_out() const { return ran_out_; }

  /// To be called when the last scan is complete.
  void note_end() {
    if (info_.unread_marker == 0 || ran_out_) positions.push_back(position());
  }

  std::vector<std::size_t> positions;

 private:
  const jpeg_decompress_struct& info_;
  Bytes file_;
  bool ran_out_ = false;
};

/// Reads scans until the picture is complete, so that nothing after them is taken for a marker.
void read_scans(JpegDecoder& jpeg, const LeftoverWatch& watch, Warnings& warnings) {
  int reached = 0;
  do {
    jpeg.guarded([&] { reached = jpeg_consume_input(&jpeg.info); });
  } while (reached != JPEG_REACHED_EOI && !(reached == JPEG_SCAN_COMPLETED && has_all_scans(jpeg.info)));
  if (watch.ran_out() && !has_all_scans(jpeg.info)) throw FileError("the JPEG is cut off");
  if (!has_all_scans(jpeg.info))
    warnings.emplace_back("the JPEG ends before its last scan, so it lacks fine detail");
  jpeg.guarded([&] { jpeg_start_output(&jpeg.info, jpeg.info.input_scan_number); });
}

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

Image decode_jpeg(Bytes file, Warnings& warnings) {
  JpegDecoder jpeg("the JPEG is damaged or cut off");
  LeftoverWatch watch(jpeg, file);
  auto& info = jpeg.info;
  jpeg.guarded([&] {
    jpeg.read_from(file);
    for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 2}) jpeg_save_markers(&info, marker, 0xFFFF);
    jpeg_read_header(&info, TRUE);
    info.buffered_image = jpeg_has_multiple_scans(&info);
    jpeg_calc_output_dimensions(&info);
  });
  // Huffman coding spends at least a bit on each block of 64 pixels.
  require_believable(info.output_width, info.output_height,
                     info.arith_code != 0 ? SIZE_MAX : 512 * file.size());
  if (watch.ran_out()) throw FileError("the JPEG is cut off");
  if (info.output_components == 2 || info.output_components > 4)
    refuse_kind(cat("a JPEG of ", info.output_components, " channels"));
  const std::size_t scan_start = watch.position();
  int orientation = 1;
  bool has_profile = false;
  for (const auto* marker = info.marker_list; marker != nullptr; marker = marker->next) {
    const Bytes data = std::as_bytes(std::span(marker->data, marker->data_length));
    if (orientation == 1 && as_text(data).starts_with("Exif")) orientation = exif_orientation(data);
    has_profile = has_profile || as_text(data).starts_with("ICC_PROFILE");
  }
  if (has_profile) warnings.emplace_back(profile_is_dropped);

  Image image({info.output_width, info.output_height, info.output_components});
  jpeg.guarded([&] { jpeg_start_decompress(&info); });
  if (info.buffered_image != 0) read_scans(jpeg, watch, warnings);
  jpeg.guarded([&] {
    while (info.output_scanline < info.output_height) {
      auto* row = image.row<JSAMPLE>(info.output_scanline);
      jpeg_read_scanlines(&info, &row, 1);
    }
  });
  if (info.input_iMCU_row >= info.total_iMCU_rows) watch.note_end();
  require_padding(file, scan_start, watch.positions, warnings);
  if (image.shape().channels == 4) image = inks_to_rgb(image, info.saw_Adobe_marker != 0);
  return make_upright(std::move(image), orientation);
}

std::vector<std::byte> encode_jpeg(const Image& image, int quality) {
  Jpeg<jpeg_compress_struct> jpeg("the JPEG cannot be encoded");
  auto& info = jpeg.info;
  jpeg.guarded([&] {
    jpeg.write_to_memory();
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
  });
  return jpeg.finish_writing();
}

}  // namespace clfilter::detail
