#include "files/exif.hpp"
#include "files/inks.hpp"
#include "files/jpeg_leftovers.hpp"
#include "files/libjpeg.hpp"
#include "files/xmp.hpp"

namespace clfilter::detail {
namespace {

using Decompressor = Jpeg<jpeg_decompress_struct>;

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
  LeftoverWatch(Decompressor& jpeg, Bytes file) : info_(jpeg.info), file_(file) {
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
void read_scans(Decompressor& jpeg, const LeftoverWatch& watch, Warnings& warnings) {
  int reached = 0;
  do {
    jpeg.guarded([&] { reached = jpeg_consume_input(&jpeg.info); });
  } while (reached != JPEG_REACHED_EOI && !(reached == JPEG_SCAN_COMPLETED && has_all_scans(jpeg.info)));
  if (watch.ran_out() && !has_all_scans(jpeg.info)) throw FileError("the JPEG is cut off");
  if (!has_all_scans(jpeg.info))
    warnings.emplace_back("the JPEG ends before its last scan, so it lacks fine detail");
  jpeg.guarded([&] { jpeg_start_output(&jpeg.info, jpeg.info.input_scan_number); });
}

class JpegDecoder final : public Decoder {
 public:
  JpegDecoder(InputFile& file, const ReadOptions& options) : file_(file), watch_(jpeg_, file.whole()) {
    auto& info = jpeg_.info;
    const Bytes bytes = file.whole();
    jpeg_.guarded([&] {
      jpeg_.read_from(bytes);
      for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 2, JPEG_APP0 + 13})
        jpeg_save_markers(&info, marker, 0xFFFF);
      jpeg_read_header(&info, TRUE);
      info.buffered_image = jpeg_has_multiple_scans(&info);
      jpeg_calc_output_dimensions(&info);
    });
    // Huffman coding spends at least a bit on each block of 64 pixels.
    require_held(info.output_width, info.output_height, info.arith_code != 0 ? SIZE_MAX : 512 * file.size());
    if (watch_.ran_out()) throw FileError("the JPEG is cut off");
    if (info.output_components == 2 || info.output_components > 4)
      refuse_kind(cat("a JPEG of ", info.output_components, " channels"));
    format = "JPEG";
    shape = {info.output_width, info.output_height, std::min(info.output_components, 3)};
    needs_whole = info.buffered_image != 0 || info.arith_code != 0;
    scan_start_ = watch_.position();
    read_metadata();
    if (is_followed_by_a_frame())
      require_one_image(options, "the file holds several JPEGs, one after another");
    // Adobe's programs, which write nearly all such files, store each ink inverted.
    if (info.output_components == 4)
      inks_.emplace(std::exchange(metadata.profile, {}), SampleType::u8, info.saw_Adobe_marker != 0, false,
                    warnings);
  }

  void read(std::size_t first, std::size_t rows, std::byte* to) override {
    auto& info = jpeg_.info;
    if (first == 0) jpeg_.guarded([&] { jpeg_start_decompress(&info); });
    if (first == 0 && info.buffered_image != 0) read_scans(jpeg_, watch_, warnings);
    std::vector<std::byte> inks(inks_ ? 4 * shape.width : 0);
    for (std::size_t y = 0; y < rows; ++y, to += shape.row_bytes()) {
      auto* row = reinterpret_cast<JSAMPLE*>(inks_ ? inks.data() : to);
      jpeg_.guarded([&] { jpeg_read_scanlines(&info, &row, 1); });
      if (inks_) inks_->to_rgb(inks.data(), to, shape.width);
    }
    if (first + rows == shape.height) {
      if (info.input_iMCU_row >= info.total_iMCU_rows) watch_.note_end();
      require_padding(file_.whole(), scan_start_, watch_.positions, warnings);
    }
    file_.release();
  }

 private:
  /// Cameras put previews and gain maps after the picture. Those are declared, or of another size.
  bool is_followed_by_a_frame() {
    const std::string_view bytes = as_text(file_.whole());
    const std::size_t end = bytes.find("\xFF\xD9", scan_start_);
    const bool is_followed =
        end != std::string_view::npos && bytes.substr(end + 2).starts_with("\xFF\xD8\xFF");
    file_.release();
    if (!is_followed || has_attachments_) return false;
    Decompressor next("");
    try {
      next.guarded([&] {
        next.read_from(file_.whole().subspan(end + 2));
        jpeg_read_header(&next.info, TRUE);
      });
    } catch (const FileError&) {
      return false;
    }
    return metadata.exif.empty() ||
           (next.info.image_width == shape.width && next.info.image_height == shape.height);
  }

  void read_metadata() {
    auto& info = jpeg_.info;
    if (info.saw_JFIF_marker != 0 && info.density_unit <= 2)
      set_resolution(metadata, {static_cast<double>(info.X_density), static_cast<double>(info.Y_density),
                                static_cast<Resolution::Unit>(info.density_unit)});
    for (const auto* marker = info.marker_list; marker != nullptr; marker = marker->next) {
      const Bytes data = std::as_bytes(std::span(marker->data, marker->data_length));
      if (orientation == 1 && metadata.exif.empty() && as_text(data).starts_with("Exif"))
        orientation = Exif::from_block(data).move_to(metadata);
      const std::string_view text = as_text(data);
      if (text.starts_with(jpeg_xmp_mark)) metadata.xmp = text.substr(jpeg_xmp_mark.size());
      if (text.starts_with(jpeg_photoshop_mark))
        metadata.iptc = iptc_among(text.substr(jpeg_photoshop_mark.size()));
      has_attachments_ = has_attachments_ || text.starts_with("MPF");
    }
    JOCTET* profile = nullptr;
    unsigned int size = 0;
    try {
      jpeg_.guarded([&] { jpeg_read_icc_profile(&info, &profile, &size); });
    } catch (const FileError&) {
      warnings.emplace_back("the JPEG's colour profile is damaged, and was passed over");
    }
    const std::unique_ptr<JOCTET, decltype(&std::free)> owner(profile, std::free);
    const Bytes bytes = std::as_bytes(std::span(profile, size));
    metadata.profile.assign(bytes.begin(), bytes.end());
  }

  InputFile& file_;
  Decompressor jpeg_{"the JPEG is damaged or cut off"};
  LeftoverWatch watch_;
  std::size_t scan_start_ = 0;
  bool has_attachments_ = false;
  std::optional<Inks> inks_;
};

}  // namespace

std::unique_ptr<Decoder> open_jpeg(InputFile& file, const Request& request) {
  return std::make_unique<JpegDecoder>(file, request.options);
}

}  // namespace clfilter::detail
