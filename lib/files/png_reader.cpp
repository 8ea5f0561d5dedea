#include <clfilter/error.hpp>

#include <libdeflate.h>
#include <spng.h>

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "files/codecs.hpp"
#include "platform/memory.hpp"
#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

using Spng = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";
/// A chunk's length, name and checksum.
constexpr std::size_t chunk_frame = 12;

/// A reader may pass over a chunk whose name starts with a small letter.
bool is_critical(std::string_view name) { return name[0] < 'a' || name[0] > 'z'; }

void check_spng(int code) {
  if (code != 0) throw FileError(cat("the PNG is damaged (", spng_strerror(code), ")"));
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

/// Feeds libspng the PNG with its pixel data already inflated, as stored blocks. libdeflate inflates more
/// than twice as fast as the zlib that libspng would use.
class InflatedPng {
 public:
  InflatedPng(const PngChunks& chunks, const spng_ihdr& header)
      : pieces_(chunks.before_pixels.begin(), chunks.before_pixels.end()) {
    std::string deflated;
    for (const Bytes part : chunks.pixels) deflated += as_text(part);
    // Each row of each of up to seven passes has a filter byte and padding. Some writers add a little more.
    const std::size_t bits =
        std::size_t{header.bit_depth} * std::array{1, 0, 3, 1, 2, 0, 4}.at(header.color_type);
    const std::size_t room = (header.width * bits / 8 + 6) * header.height + 65536;
    rows_.reset(allocate_pages(room));
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!rows_ || !inflater) throw Error("not enough host memory to decode the PNG");
    std::size_t size = 0;
    if (libdeflate_zlib_decompress(inflater.get(), deflated.data(), deflated.size(), rows_.get(), room,
                                   &size) != 0) {
      throw FileError("the PNG is damaged (its pixel data does not inflate)");
    }
    frame({static_cast<const std::byte*>(rows_.get()), size});
  }

  static int read(spng_ctx*, void* self, void* to, std::size_t size) {
    std::deque<Bytes>& pieces = static_cast<InflatedPng*>(self)->pieces_;
    for (auto* at = static_cast<std::byte*>(to); size > 0;) {
      if (pieces.empty()) return SPNG_IO_EOF;
      const std::size_t count = std::min(size, pieces.front().size());
      at = std::copy_n(pieces.front().data(), count, at);
      size -= count;
      pieces.front() = pieces.front().subspan(count);
      if (pieces.front().empty()) pieces.pop_front();
    }
    return 0;
  }

 private:
  /// A chunk for each block. The checksums are left 0, because the file's own have been verified.
  void frame(Bytes rows) {
    using namespace std::string_view_literals;
    pieces_.push_back(as_bytes("\0\0\0\2IDAT\x78\1\0\0\0\0"sv));
    while (!rows.empty()) {
      const std::size_t count = std::min<std::size_t>(rows.size(), 60000);
      const auto byte = [](std::size_t n) { return static_cast<char>(n); };
      const bool last = count == rows.size();
      const std::string& head = heads_.emplace_back(cat("\0\0"sv, byte((count + 5) >> 8), byte(count + 5),
                                                        "IDAT", byte(last ? 1 : 0), byte(count),
                                                        byte(count >> 8), byte(~count), byte(~count >> 8)));
      pieces_.insert(pieces_.end(), {as_bytes(head), rows.first(count), as_bytes("\0\0\0\0"sv)});
      rows = rows.subspan(count);
    }
    pieces_.push_back(as_bytes("\0\0\0\4IDAT\0\0\0\0\0\0\0\0\0\0\0\0IEND\0\0\0\0"sv));
  }

  std::unique_ptr<void, decltype(&std::free)> rows_{nullptr, std::free};
  std::deque<std::string> heads_;
  std::deque<Bytes> pieces_;
};

/// Files a chunk whose checksum is right under what it is needed for. libspng never sees the others, and so
/// cannot stumble over one that carries no pixels.
void sort_chunk(Bytes chunk, PngChunks& chunks, Warnings& warnings) {
  constexpr std::array<std::string_view, 6> kept_names{"iCCP", "sRGB", "gAMA", "cHRM", "cICP", "pHYs"};
  const std::string_view name = as_text(chunk.subspan(4, 4));
  const Bytes data = chunk.subspan(8, chunk.size() - chunk_frame);
  if (name == "IDAT") {
    chunks.pixels.push_back(data);
  } else if (name == "IHDR" || name == "PLTE" || name == "tRNS") {
    if (chunks.pixels.empty()) chunks.before_pixels.push_back(chunk);
  } else if (std::ranges::count(kept_names, name) != 0) {
    if (!data.empty()) chunks.kept.insert(chunks.kept.end(), chunk.begin(), chunk.end());
  } else if (name == "eXIf") {
    chunks.orientation = exif_orientation(data);
  } else if (name == "acTL") {
    warnings.emplace_back("the PNG is animated, and only one frame was read");
  } else if (is_critical(name)) {
    refuse_kind(cat("a PNG with the chunk ", in_quotes(name)));
  }
}

spng_ihdr header_of(Bytes file) {
  const Spng decoder(spng_ctx_new(0), spng_ctx_free);
  spng_ihdr header{};
  check_spng(spng_set_png_buffer(decoder.get(), file.data(), file.size()));
  check_spng(spng_get_ihdr(decoder.get(), &header));
  return header;
}

}  // namespace

PngChunks walk_png_chunks(Bytes file, Warnings& warnings) {
  if (!as_text(file).starts_with(png_signature))
    throw FileError("the PNG's signature is damaged, as by a transfer in text mode");
  PngChunks chunks;
  chunks.before_pixels = {file.first(png_signature.size())};
  for (Bytes rest = file.subspan(png_signature.size());;) {
    const std::size_t length = rest.size() >= chunk_frame ? read_number<std::uint32_t>(rest, 0, true) : 0;
    if (rest.size() < chunk_frame + length) throw FileError("the PNG is cut off");
    const Bytes chunk = rest.first(chunk_frame + length);
    const std::string_view name = as_text(chunk.subspan(4, 4));
    if (libdeflate_crc32(0, name.data(), 4 + length) == read_number<std::uint32_t>(chunk, 8 + length, true)) {
      if (name == "IEND") return chunks;
      sort_chunk(chunk, chunks, warnings);
    } else if (is_critical(name) || name == "tRNS") {
      throw FileError(cat("the PNG is damaged (the checksum of the chunk at byte ", file.size() - rest.size(),
                          " is wrong)"));
    } else {
      warnings.push_back(cat("the PNG's chunk ", in_quotes(name), " is damaged, and was passed over"));
    }
    rest = rest.subspan(chunk.size());
  }
}

bool has_colour_profile(const Metadata& metadata) {
  for (Bytes rest = metadata.png_chunks; rest.size() >= chunk_frame;) {
    if (as_text(rest.subspan(4, 4)) == "iCCP") return true;
    rest = rest.subspan(std::min(rest.size(), chunk_frame + read_number<std::uint32_t>(rest, 0, true)));
  }
  return false;
}

Image decode_png(Bytes file, Warnings& warnings) {
  PngChunks chunks = walk_png_chunks(file, warnings);
  const spng_ihdr header = header_of(file);
  constexpr std::size_t best_deflate_ratio = 1032;
  require_believable(header.width, header.height, file.size() * best_deflate_ratio * 8 / header.bit_depth);

  InflatedPng inflated(chunks, header);
  const Spng decoder(spng_ctx_new(SPNG_CTX_IGNORE_ADLER32), spng_ctx_free);
  check_spng(spng_set_png_stream(decoder.get(), InflatedPng::read, &inflated));
  check_spng(spng_set_crc_action(decoder.get(), SPNG_CRC_USE, SPNG_CRC_USE));
  spng_trns transparency{};
  const int found = spng_get_trns(decoder.get(), &transparency);
  if (found != SPNG_ECHUNKAVAIL) check_spng(found);
  const auto [channels, format] = layout_of(header, found == 0);
  Image image({header.width, header.height, channels,
               header.bit_depth == 16 ? SampleType::u16 : SampleType::u8, channels % 2 == 0});
  check_spng(spng_decode_image(decoder.get(), image.row(0), image.shape().bytes(), format,
                               found == 0 ? SPNG_DECODE_TRNS : 0));
  image = make_upright(std::move(image), chunks.orientation);
  image.metadata().png_chunks = std::move(chunks.kept);
  return image;
}

}  // namespace clfilter::detail
