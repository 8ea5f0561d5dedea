#include "files/tiff/page.hpp"

#include <clfilter/error.hpp>

#include "files/tiff/other_stacks.hpp"
#include "files/tiff/tags.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// The most that a row of blocks may take once it is decoded, unless it is a strip, which can be read row by
/// row.
constexpr double most_block_row_bytes = 0x1p30;

/// The most bytes that so many of a compressed block can give.
double most_decoded(int compression, double bytes) {
  if (compression == COMPRESSION_NONE) return bytes;
  if (compression == COMPRESSION_PACKBITS) return 128 * bytes;
  if (compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE) return 1040 * bytes;
  return compression == COMPRESSION_LZW ? 4096 * bytes : 65536 * bytes + 0x1p24;
}

}  // namespace

TiffPage::TiffPage(const Tiff& tiff)
    : directory(TIFFCurrentDirOffset(tiff)),
      format{tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
             tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH),
             tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
             tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
             tiff.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT),
             tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
             -1},
      compression(tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION)),
      planes(tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? format.samples : 1),
      is_tiled(TIFFIsTiled(tiff) != 0),
      is_reduced((tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0),
      is_mask((tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0),
      block_width(is_tiled ? tiff.get<std::uint32_t>(TIFFTAG_TILEWIDTH) : format.width),
      block_height(is_tiled
                       ? tiff.get<std::uint32_t>(TIFFTAG_TILELENGTH)
                       : std::min<std::size_t>(tiff.get<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), format.height)),
      place(place_of_page(tiff)),
      pages_described(pages_in_shape(tiff.text(TIFFTAG_IMAGEDESCRIPTION), format)) {
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extras) != 0 && count > 0)
    format.last_extra = extras[count - 1];
  std::array<const char*, 3> colours{};
  if (format.photometric == PHOTOMETRIC_PALETTE && format.bits <= 16 &&
      TIFFGetField(tiff, TIFFTAG_COLORMAP, colours.data(), &colours[1], &colours[2]) != 0) {
    const std::size_t bytes = sizeof(std::uint16_t) << format.bits;
    palette_hash =
        std::hash<std::string>{}(cat(std::string_view(colours[0], bytes), std::string_view(colours[1], bytes),
                                     std::string_view(colours[2], bytes)));
  }
  if (format.width * format.height == 0 || block_width * block_height == 0 || format.samples == 0 ||
      format.bits == 0)
    refuse_tiff("a page has no pixels");
  if (tiff.get<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    throw FileError(
        "clfilter does not read a TIFF whose pages have a depth; save it with a page for each slice");
}

void TiffPage::require_held(Tiff& tiff, std::size_t file_size) const {
  if (TIFFIsCODECConfigured(compression) == 0)
    refuse_kind(cat("a TIFF with the compression ", compression, ", which libtiff lacks"));
  const std::size_t across = divide_up(format.width, block_width);
  const std::size_t down = divide_up(format.height, block_height);
  const auto row_bytes = static_cast<double>(block_width) * samples_in_block() * format.bits / 8;
  if (row_bytes * static_cast<double>(across * planes) * static_cast<double>(is_tiled ? block_height : 1) >
      most_block_row_bytes)
    refuse_tiff(cat("it declares ", format.width, " x ", format.height, " pixels in blocks of ", block_width,
                    " x ", block_height, ", too large to be real"));
  // Subsampled colour takes less.
  const double share = format.photometric == PHOTOMETRIC_YCBCR ? 1.0 / 3 : 1;
  bool has_pixels = false;
  for (std::size_t block = across * down * first_plane; block < across * down * (first_plane + planes);
       ++block) {
    int failed = 0;
    const std::size_t offset = TIFFGetStrileOffsetWithErr(tiff, block, &failed);
    const std::size_t bytes = TIFFGetStrileByteCount(tiff, block);
    tiff.check(failed == 0);
    has_pixels = has_pixels || bytes > 0;
    // GDAL leaves out blocks in which all is missing.
    if (offset == 0 && bytes == 0 && row_bytes * static_cast<double>(block_height) < 0x1p26) continue;
    const std::size_t rows =
        is_tiled ? block_height : std::min(block_height, format.height - block % down * block_height);
    const double needed = row_bytes * static_cast<double>(rows) * share;
    const double stored = compression == COMPRESSION_NONE ? needed : static_cast<double>(bytes);
    if (offset < 8 || static_cast<double>(offset) + stored > static_cast<double>(file_size) ||
        needed > most_decoded(compression, static_cast<double>(bytes)))
      refuse_tiff(cat("it is too short for ", format.width, " x ", format.height, " pixels"));
  }
  if (!has_pixels && row_bytes * static_cast<double>(across * format.height) > most_block_row_bytes)
    refuse_tiff("it holds none of its pixels");
}

}  // namespace clfilter::detail
