// Reads a PNG through libspng, row by row unless it is interlaced.

#include <clfilter/error.hpp>

#include <spng.h>

#include "files/beside.hpp"
#include "files/png_chunks.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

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

class PngDecoder final : public Decoder {
 public:
  PngDecoder(InputFile& file, const Request& request)
      : file_(file), chunks_(walk_png_chunks(file, metadata, warnings)) {
    format = "PNG";
    if (chunks_.is_animated) require_one_image(request.options, "the PNG is animated");
    if (chunks_.is_followed)
      require_one_image(request.options, "the file holds several PNGs, one after another");
    orientation = chunks_.orientation;
    check(spng_set_png_stream(decoder_.get(), feed, this));
    check(spng_get_ihdr(decoder_.get(), &header_));
    constexpr std::size_t best_deflate_ratio = 1032;
    require_held(header_.width, header_.height, file.size() * best_deflate_ratio * 8 / header_.bit_depth);
    spng_trns transparency{};
    const int found = spng_get_trns(decoder_.get(), &transparency);
    if (found != SPNG_ECHUNKAVAIL) check(found);
    flags_ = found == 0 ? SPNG_DECODE_TRNS : 0;
    std::tie(shape.channels, layout_) = layout_of(header_, found == 0);
    shape = {header_.width, header_.height, shape.channels,
             header_.bit_depth == 16 ? SampleType::u16 : SampleType::u8, shape.channels % 2 == 0};
    needs_whole = header_.interlace_method != SPNG_INTERLACE_NONE;
    const PaletteUse use = request.options.palette;
    if (header_.color_type == SPNG_COLOR_TYPE_INDEXED &&
        (use == PaletteUse::classes || (use == PaletteUse::automatic && is_placed_from_beside(request.path))))
      take_numbers(transparency, use);
  }

  void read(std::size_t first, std::size_t rows, std::byte* to) override {
    if (reads_numbers_) {
      read_numbers(to);
    } else if (rows == shape.height) {
      check(spng_decode_image(decoder_.get(), to, shape.bytes(), layout_, flags_));
    } else {
      if (first == 0)
        check(spng_decode_image(decoder_.get(), nullptr, 0, layout_, flags_ | SPNG_DECODE_PROGRESSIVE));
      for (std::size_t y = 0; y < rows; ++y) {
        const int code = spng_decode_row(decoder_.get(), to + y * shape.row_bytes(), shape.row_bytes());
        if (code != SPNG_EOI) check(code);
      }
    }
    // That verifies the checksum of the last pixels.
    if (first + rows == shape.height) check(spng_decode_chunks(decoder_.get()));
  }

 private:
  /// Makes the image the numbers of the palette's entries.
  void take_numbers(const spng_trns& transparency, PaletteUse use) {
    spng_plte entries{};
    check(spng_get_plte(decoder_.get(), &entries));
    Palette palette{.holds_classes = true};
    const auto widened = [](int value) { return static_cast<std::uint16_t>(257 * value); };
    for (std::uint32_t k = 0; k < entries.n_entries; ++k) {
      const spng_plte_entry& entry = entries.entries[k];
      palette.colours.push_back(
          {widened(entry.red), widened(entry.green), widened(entry.blue),
           widened(k < transparency.n_type3_entries ? transparency.type3_alpha[k] : 255)});
    }
    if (use == PaletteUse::classes || palette.colours.size() != 256 || !is_grey_ramp(palette))
      metadata.palette = palette;
    // GDAL takes a single transparent entry for the no-data value.
    const auto is_clear = [](const auto& colour) { return colour[3] == 0; };
    if (std::ranges::count_if(palette.colours, is_clear) == 1)
      metadata.nodata = std::ranges::find_if(palette.colours, is_clear) - palette.colours.begin();
    shape = {header_.width, header_.height};
    reads_numbers_ = needs_whole = true;
  }

  void read_numbers(std::byte* to) {
    const std::size_t bits = header_.bit_depth;
    const std::size_t length = (shape.width * bits + 7) / 8;
    std::vector<std::byte> packed(length * shape.height);
    check(spng_decode_image(decoder_.get(), packed.data(), packed.size(), SPNG_FMT_PNG, 0));
    for (std::size_t y = 0; y < shape.height; ++y) {
      for (std::size_t x = 0; x < shape.width; ++x)
        *to++ = packed[y * length + x * bits / 8] << x * bits % 8 >> (8 - bits);
    }
  }

  /// libspng gets only the chunks that it needs, and so cannot stumble over one that carries no pixels.
  static int feed(spng_ctx*, void* self, void* to, std::size_t size) {
    auto& png = *static_cast<PngDecoder*>(self);
    try {
      for (std::span rest(static_cast<std::byte*>(to), size); !rest.empty();) {
        if (png.buffered_.empty() && !png.refill()) return SPNG_IO_EOF;
        const std::size_t count = std::min(rest.size(), png.buffered_.size());
        std::ranges::copy(png.buffered_.first(count), rest.begin());
        png.buffered_ = png.buffered_.subspan(count);
        rest = rest.subspan(count);
      }
      return 0;
    } catch (const std::exception&) {
      png.fault_ = std::current_exception();
      return SPNG_IO_ERROR;
    }
  }

  bool refill() {
    if (chunks_.needed.empty()) return false;
    auto& [begin, end] = chunks_.needed.front();
    buffer_ = file_.text(begin, std::min<std::size_t>(end - begin, 1 << 16));
    buffered_ = as_bytes(buffer_);
    if ((begin += buffer_.size()) == end) chunks_.needed.pop_front();
    return true;
  }

  void check(int code) const {
    if (fault_) std::rethrow_exception(fault_);
    if (code != 0) throw FileError(cat("the PNG is damaged (", spng_strerror(code), ")"));
  }

  InputFile& file_;
  PngChunks chunks_;
  std::string buffer_;
  Bytes buffered_;
  std::exception_ptr fault_;
  std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> decoder_{spng_ctx_new(0), spng_ctx_free};
  spng_ihdr header_{};
  int layout_ = 0;
  int flags_ = 0;
  bool reads_numbers_ = false;
};

}  // namespace

std::unique_ptr<Decoder> open_png(InputFile& file, const Request& request) {
  return std::make_unique<PngDecoder>(file, request);
}

}  // namespace clfilter::detail
