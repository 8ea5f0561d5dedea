// PNG and JPEG around stb, which reads and writes only their pixels.

#include <clfilter/error.hpp>

#include "files/beside.hpp"
#include "files/deflate.hpp"
#include "files/exif.hpp"
#include "files/picture_ends.hpp"
#include "files/png_chunks.hpp"
#include "files/small/small.hpp"
#include "files/xmp.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

// A JPEG's markers, and what its segments with metadata start with.
constexpr char jfif_marker = '\xE0', exif_marker = '\xE1', profile_marker = '\xE2', photoshop_marker = '\xED',
               scan_marker = '\xDA';
constexpr std::string_view jpeg_exif_mark{"Exif\0\0", 6}, jpeg_profile_mark{"ICC_PROFILE\0", 12};

class DecoderOnStb : public Decoder {
 public:
  void read(std::size_t, std::size_t, std::byte* to) override { decode_by_stb(file_, shape, to); }

 protected:
  /// Once `file_` and the metadata have been read.
  void finish_opening(const char* name) {
    format = name;
    shape = shape_by_stb(file_);
    needs_whole = true;
    if (!std::exchange(metadata.xmp, "").empty())
      warnings.emplace_back("its XMP is left out, because this clfilter was built with CLFILTER_CODECS=stb");
  }

  std::string file_;
};

class SmallPngDecoder final : public DecoderOnStb {
 public:
  SmallPngDecoder(const InputFile& file, const Request& request) {
    const PngChunks chunks = walk_png_chunks(file, metadata, warnings);
    if (chunks.is_animated || chunks.is_followed)
      require_one_image(request.options, "the PNG holds several pictures");
    orientation = chunks.orientation;
    for (const auto& [begin, end] : chunks.needed) file_ += file.text(begin, end - begin);
    finish_opening("PNG");
    // stb looks at no checksum, and learns of a transparent colour only while it decodes.
    for (std::string_view rest = std::string_view(file_).substr(png_signature.size()); !rest.empty();) {
      const std::size_t length = read_number<std::uint32_t>(as_bytes(rest), 0, true);
      if (crc_of(rest.substr(4, length + 4)) != read_number<std::uint32_t>(as_bytes(rest), length + 8, true))
        throw FileError("the PNG is damaged (a checksum is wrong)");
      if (rest.substr(4, 4) == "tRNS" && !std::exchange(shape.alpha, true)) ++shape.channels;
      const PaletteUse use = request.options.palette;
      if (rest.substr(4, 4) == "PLTE" &&
          (use == PaletteUse::classes ||
           (use == PaletteUse::automatic && is_placed_from_beside(request.path))))
        refuse_in_small_build("a palette's classes");
      rest.remove_prefix(length + 12);
    }
  }
};

class SmallJpegDecoder final : public DecoderOnStb {
 public:
  SmallJpegDecoder(InputFile& file, const ReadOptions& options) {
    file_ = as_text(file.whole());
    file.release();
    // stb takes a file that ends early as going on with zeros.
    const std::optional<std::size_t> length =
        length_of_picture([&](std::size_t) { return std::string_view(file_); });
    if (!is_whole_jpeg(file_)) throw FileError("the JPEG is damaged or cut off");
    for (std::string_view rest = std::string_view(file_).substr(2);
         rest.size() > 4 && rest[1] != scan_marker;) {
      const std::size_t size = std::max<std::size_t>(read_number<std::uint16_t>(as_bytes(rest), 2, true), 2);
      take_segment(rest[1], rest.substr(4, size - 2));
      rest.remove_prefix(std::min(rest.size(), size + 2));
    }
    if (length && metadata.exif.empty() && may_be_a_frame(std::string_view(file_).substr(*length)))
      require_one_image(options, "the file holds several JPEGs, one after another");
    finish_opening("JPEG");
  }

 private:
  void take_segment(char marker, std::string_view data) {
    if (marker == jfif_marker && data.starts_with("JFIF") && data.size() >= 12 &&
        static_cast<unsigned char>(data[7]) <= 2) {
      const auto density = [&](std::size_t at) -> double {
        return read_number<std::uint16_t>(as_bytes(data), at, true);
      };
      set_resolution(metadata, {density(8), density(10), static_cast<Resolution::Unit>(data[7])});
    }
    if (marker == exif_marker && data.starts_with(jpeg_exif_mark) && metadata.exif.empty() &&
        orientation == 1)
      orientation = Exif::from_block(as_bytes(data)).move_to(metadata);
    if (data.starts_with(jpeg_xmp_mark)) metadata.xmp = data;
    if (data.starts_with(jpeg_photoshop_mark))
      metadata.iptc = iptc_among(data.substr(jpeg_photoshop_mark.size()));
    // The parts of a profile have their number and their count.
    if (const std::size_t start = jpeg_profile_mark.size() + 2;
        data.starts_with(jpeg_profile_mark) && data.size() > start)
      std::ranges::copy(as_bytes(data.substr(start)), std::back_inserter(metadata.profile));
    const bool starts_frame = marker >= '\xC0' && marker <= '\xC2';
    if (starts_frame && data.size() > 5 && data[5] == 4) refuse_in_small_build("JPEGs in CMYK");
  }
};

/// It takes all rows at once.
class SmallJpegEncoder final : public Encoder {
 public:
  explicit SmallJpegEncoder(const EncoderSetup& setup) : setup_(setup) { grain = setup.shape.height; }

  void write(std::size_t, std::size_t, const std::byte* from) override {
    std::string file = jpeg_by_stb(setup_.shape, from, setup_.options.quality);
    // stb starts with a JFIF segment, whose unit and densities are at fixed places.
    constexpr std::size_t unit_at = 13, jfif_end = 20;
    if (const auto& resolution = setup_.metadata.resolution;
        resolution && resolution->unit != Resolution::Unit::none) {
      std::string density(1, static_cast<char>(resolution->unit));
      for (const double count : {resolution->x, resolution->y})
        append_number(density, std::llround(std::clamp<double>(count, 1, UINT16_MAX)), 2, true);
      file.replace(unit_at, density.size(), density);
    }
    setup_.output.append(as_bytes(file.insert(jfif_end, segments())));
  }

 private:
  std::string segments() const {
    const Metadata& metadata = setup_.metadata;
    std::string all;
    const auto add = [&](char marker, std::string_view mark, std::string_view contents) {
      if (contents.empty() || contents.size() > most_jpeg_segment) return;
      all += {'\xFF', marker};
      append_number(all, 2 + mark.size() + contents.size(), 2, true);
      all.append(mark).append(contents);
    };
    add(exif_marker, jpeg_exif_mark, as_text(metadata.exif));
    add(exif_marker, jpeg_xmp_mark, metadata.xmp);
    if (!metadata.iptc.empty())
      add(photoshop_marker, jpeg_photoshop_mark, as_photoshop_resource(metadata.iptc));
    // stb writes grey as colour, for which a grey profile would be wrong.
    if (setup_.shape.channels == 1 && !metadata.profile.empty())
      refuse_in_small_build("grey JPEGs with a colour profile");
    const std::size_t parts = (metadata.profile.size() + most_jpeg_segment - 1) / most_jpeg_segment;
    for (std::size_t part = 0; part < parts; ++part) {
      add(profile_marker,
          std::string(jpeg_profile_mark) + static_cast<char>(part + 1) + static_cast<char>(parts),
          as_text(metadata.profile).substr(part * most_jpeg_segment, most_jpeg_segment));
    }
    return all;
  }

  const EncoderSetup& setup_;
};

}  // namespace

std::unique_ptr<Decoder> open_png(InputFile& file, const Request& request) {
  return std::make_unique<SmallPngDecoder>(file, request);
}
std::unique_ptr<Decoder> open_jpeg(InputFile& file, const Request& request) {
  return std::make_unique<SmallJpegDecoder>(file, request.options);
}
std::unique_ptr<Encoder> make_jpeg_encoder(const EncoderSetup& setup) {
  return std::make_unique<SmallJpegEncoder>(setup);
}

}  // namespace clfilter::detail
