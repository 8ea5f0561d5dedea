// It uses no predictor, because ImageJ before 1.53v ignores one under deflate, and shows the differences.

#include "files/tiff/page_writer.hpp"

#include <cstring>

#include "files/deflate.hpp"
#include "files/exif.hpp"
#include "files/tiff/imagej.hpp"
#include "files/tiff/tags.hpp"
#include "platform/text.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"
#include "values/strided_copy.hpp"

namespace clfilter::detail {
namespace {

/// The size of compressed pieces is not known beforehand, and so counts as that of plain ones.
bool needs_big_tiff(const EncoderSetup& setup, std::size_t tile, const std::string& description) {
  Shape shape = setup.shape;
  if (tile > 0) {
    shape.width = round_up(shape.width, tile);
    shape.height = round_up(shape.height, tile);
  }
  // Overviews add a third to a square, and nearly as much again to a single row of tiles.
  const std::size_t samples = shape.bytes() * (setup.options.cog ? 2 : 1);
  const std::size_t beside = 1024 * shape.slices() * shape.channels + setup.metadata.profile.size() +
                             (setup.metadata.mask ? shape.width * shape.height / 7 : 0) + description.size() +
                             (std::size_t{16} << 20);
  return samples + samples / (tile > 0 ? 8 : 128) + beside > UINT32_MAX;
}

bool takes_palette(SampleType type) { return type == SampleType::u8 || type == SampleType::u16; }

/// Whether ImageJ reads all of the file only if it is not compressed.
bool imagej_needs_it_plain(const EncoderSetup& setup, const WrittenStack& stack) {
  if (setup.shape.type == SampleType::boolean) return !setup.metadata.georeference;
  if (stack.image.count() == 1) return false;
  if (setup.shape.type == SampleType::u16 && stack.image.samples == 3) return true;
  const std::optional<Hyperstack>& own = setup.metadata.hyperstack;
  return stack.is_for_imagej && own &&
         (!own->page_labels.empty() || !own->channel_names.empty() || own->imagej_entries.contains("prop"));
}

/// The default level gives way to ImageJ.
int compression_for(const EncoderSetup& setup, const WrittenStack& stack) {
  const int level = setup.options.compression;
  return level == WriteOptions{}.compression && imagej_needs_it_plain(setup, stack) ? 0 : level;
}

/// GDAL takes alpha for a map's gaps only in u8 and u16. Other types need a mask as well.
bool needs_mask_for_alpha(const Shape& shape, const Metadata& metadata) {
  return shape.alpha && shape.slices() == 1 && shape.type != SampleType::u8 &&
         shape.type != SampleType::u16 && metadata.georeference && !metadata.mask && !metadata.nodata;
}

}  // namespace

TiffPageWriter::TiffPageWriter(const EncoderSetup& setup)
    : setup_(setup),
      stack_(setup.shape, setup.metadata),
      tile_(setup.options.tile > 0 ? setup.options.tile
            : setup.options.cog    ? 512
                                   : 0),
      compression_(tile_ > 0 ? setup.options.compression : compression_for(setup, stack_)),
      channel_pages_(setup.shape.channels / stack_.image.samples),
      piece_rows_(tile_ > 0
                      ? tile_
                      : std::min(setup.shape.height,
                                 divide_up(deflate_block_bytes, setup.shape.row_bytes() / channel_pages_))),
      tiff(setup.output, needs_big_tiff(setup, tile_, stack_.description)) {}

std::size_t TiffPageWriter::pieces_in_page(const Shape& shape) const {
  return divide_up(shape.height, piece_rows_) * (tile_ > 0 ? divide_up(shape.width, tile_) : 1);
}

bool TiffPageWriter::may_be_one_block() const {
  return compression_ == 0 && tile_ == 0 && stack_.image.count() > 1 &&
         setup_.shape.type != SampleType::boolean;
}

std::optional<Shape> TiffPageWriter::mask_shape() const {
  const auto& mask = setup_.metadata.mask;
  if (stack_.image.count() > 1 || (!mask && !needs_mask_for_alpha(setup_.shape, setup_.metadata)))
    return std::nullopt;
  return Shape{setup_.shape.width, setup_.shape.height, mask ? mask->channels : 1, SampleType::boolean};
}

Image TiffPageWriter::mask_of(ConstView rows, std::size_t top) const {
  const Shape& shape = rows.shape();
  const auto& given = setup_.metadata.mask;
  Image mask({shape.width, shape.height, given ? given->channels : 1, SampleType::boolean});
  const std::size_t count = mask.shape().row_samples();
  std::vector<double> values(shape.row_samples());
  for (std::size_t y = 0; y < shape.height; ++y) {
    if (!given) read_row(rows, y, values.data());
    for (std::size_t x = 0; x < count; ++x) {
      const bool is_missing =
          given ? given->missing[(top + y) * count + x] : values[(x + 1) * shape.channels - 1] == 0;
      mask.row(y)[x] = is_missing ? std::byte{0} : std::byte{1};
    }
  }
  return mask;
}

void TiffPageWriter::add_pieces(std::vector<TiffPiece>& pieces, ConstView rows, std::size_t top,
                                bool is_mask) const {
  const Shape& shape = rows.shape();
  const std::size_t width = tile_ > 0 ? tile_ : shape.width;
  for (std::size_t channel = 0; channel < (is_mask ? 1 : channel_pages_); ++channel) {
    std::size_t number = top / piece_rows_ * divide_up(shape.width, width);
    for (std::size_t y = 0; y < shape.height; y += piece_rows_) {
      for (std::size_t x = 0; x < shape.width; x += width)
        pieces.push_back(
            {rows.crop({x, y, std::min(width, shape.width - x), std::min(piece_rows_, shape.height - y)}),
             number++, channel, is_mask});
    }
  }
}

void TiffPageWriter::pack(std::span<TiffPiece> pieces) const {
  if (pieces.empty() || (compression_ == 0 && tile_ == 0 && channel_pages_ == 1 &&
                         pieces[0].pixels.shape().type != SampleType::boolean))
    return;
  in_parallel(pieces.size(), [&](std::size_t k, std::size_t) { pieces[k].packed = packed(pieces[k]); });
}

std::string TiffPageWriter::packed(const TiffPiece& piece) const {
  const Shape& shape = piece.pixels.shape();
  const std::size_t size = size_of(shape.type);
  const std::size_t pages = piece.is_of_mask ? 1 : channel_pages_;
  const std::size_t count = shape.row_samples() / pages;
  const bool is_bits = shape.type == SampleType::boolean;
  // A tile at an edge is filled up with zeros.
  const std::size_t room = tile_ > 0 ? tile_ * shape.channels / pages : count;
  const std::size_t length = is_bits ? divide_up(room, 8) : room * size;
  std::vector<std::byte> samples((tile_ > 0 ? tile_ : shape.height) * length);
  std::vector<std::byte> picked(pages > 1 ? count * size : 0);
  const StridedCopy picking({{count, static_cast<Index>(pages * size), static_cast<Index>(size)}}, size);
  for (std::size_t y = 0; y < shape.height; ++y) {
    const std::byte* row = piece.pixels.row(y);
    if (pages > 1) picking.run(std::exchange(row, picked.data()) + piece.channel * size, picked.data());
    std::byte* to = &samples[y * length];
    if (is_bits) {
      for (std::size_t x = 0; x < count; ++x) to[x / 8] |= std::min(row[x], std::byte{1}) << (7 - x % 8);
    } else {
      std::memcpy(to, row, count * size);
    }
  }
  const int level = piece.is_of_mask ? 1 : compression_;
  return level > 0 ? deflated(samples, level) : std::string(as_text(samples));
}

void TiffPageWriter::write_piece(std::size_t number, Bytes bytes) {
  const auto write = tile_ > 0 ? TIFFWriteRawTile : TIFFWriteRawStrip;
  tiff.check(write(tiff, number, const_cast<std::byte*>(bytes.data()), std::ssize(bytes)) ==
             std::ssize(bytes));
}

void TiffPageWriter::set_layout(const Shape& shape, std::size_t samples, std::size_t photometric,
                                int compression) {
  const auto set = [&](std::uint32_t tag, std::size_t value) {
    tiff.set(tag, static_cast<std::uint32_t>(value));
  };
  set(TIFFTAG_IMAGEWIDTH, shape.width);
  set(TIFFTAG_IMAGELENGTH, shape.height);
  set(tile_ > 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, piece_rows_);
  if (tile_ > 0) set(TIFFTAG_TILEWIDTH, tile_);
  set(TIFFTAG_SAMPLESPERPIXEL, samples);
  set(TIFFTAG_BITSPERSAMPLE, shape.type == SampleType::boolean ? 1 : 8 * size_of(shape.type));
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_PHOTOMETRIC, photometric);
  set(TIFFTAG_COMPRESSION, compression > 0 ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
}

void TiffPageWriter::set_palette(const Palette& palette) {
  const std::size_t count = std::size_t{1} << 8 * size_of(setup_.shape.type);
  std::vector<std::uint16_t> table(3 * count);
  for (std::size_t k = 0; k < std::min(count, palette.colours.size()); ++k) {
    for (std::size_t c = 0; c < 3; ++c) table[c * count + k] = palette.colours[k][c];
  }
  tiff.set(TIFFTAG_COLORMAP, table.data(), &table[count], &table[2 * count]);
}

void TiffPageWriter::set_colours(const Shape& shape) {
  const Metadata& metadata = setup_.metadata;
  const int samples = stack_.image.samples;
  const bool is_rgb = samples >= (shape.alpha ? 4 : 3) &&
                      metadata.is_rgb.value_or(samples == (shape.alpha ? 4 : 3)) &&
                      shape.type != SampleType::boolean;
  const bool has_palette = metadata.palette && takes_palette(shape.type);
  const char kind = sample_traits(shape.type).numpy_code[0];
  set_layout(shape, samples,
             is_rgb                   ? PHOTOMETRIC_RGB
             : has_palette            ? PHOTOMETRIC_PALETTE
             : metadata.zero_is_white ? PHOTOMETRIC_MINISWHITE
                                      : PHOTOMETRIC_MINISBLACK,
             compression_);
  tiff.set(TIFFTAG_SAMPLEFORMAT, kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                                 : kind == 'i' ? SAMPLEFORMAT_INT
                                               : SAMPLEFORMAT_UINT);
  if (has_palette) set_palette(*metadata.palette);
  if (metadata.orientation != 1) tiff.set(TIFFTAG_ORIENTATION, metadata.orientation);
  const int colours = is_rgb ? 3 : 1;
  std::vector<std::uint16_t> extras(samples - colours, EXTRASAMPLE_UNSPECIFIED);
  if (shape.alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;
  if (const int inner = metadata.inner_alpha.value_or(0); inner >= colours && inner < samples)
    extras[inner - colours] = EXTRASAMPLE_UNASSALPHA;
  if (!extras.empty()) tiff.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
}

void TiffPageWriter::begin_page(const Shape& shape, bool is_mask) {
  const bool is_overview = shape.width != setup_.shape.width || shape.height != setup_.shape.height;
  if (is_mask || is_overview)
    tiff.set(TIFFTAG_SUBFILETYPE, (is_mask ? FILETYPE_MASK : 0) | (is_overview ? FILETYPE_REDUCEDIMAGE : 0));
  // As GDAL has it, a mask is a further page with a bit for each pixel.
  if (is_mask) return set_layout(shape, shape.channels, PHOTOMETRIC_MASK, 1);
  set_colours(shape);
  // GDAL looks for the no-data value in each overview.
  if (is_overview) return write_tags(tiff, setup_.output, {.nodata = setup_.metadata.nodata}, false, false);
  const Metadata& metadata = setup_.metadata;
  if (const auto& resolution = stack_.resolution) {
    tiff.set(TIFFTAG_XRESOLUTION, resolution->x);
    tiff.set(TIFFTAG_YRESOLUTION, resolution->y);
    tiff.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE + static_cast<int>(resolution->unit));
  }
  if (std::exchange(has_begun_, true)) return;
  if (!stack_.description.empty()) tiff.set(TIFFTAG_IMAGEDESCRIPTION, stack_.description.c_str());
  write_tags(tiff, setup_.output, metadata, !stack_.description.empty(), !stack_.holds_calibration);
  if (stack_.is_for_imagej && metadata.hyperstack) write_imagej_tag(tiff, stack_.image, *metadata.hyperstack);
}

std::vector<std::string> losses_in_tiff(const Shape& shape, const Metadata& metadata) {
  const WrittenStack stack(shape, metadata);
  std::vector<std::string> losses = metadata.not_held;
  losses.insert(losses.end(), stack.losses.begin(), stack.losses.end());
  if (metadata.palette && !takes_palette(shape.type))
    losses.push_back(cat("the palette, which ", to_string(shape.type), " cannot have"));
  if (metadata.mask && stack.image.count() > 1) losses.emplace_back("the mask, which a stack cannot have");
  if (!metadata.nodata_of_channels.empty())
    losses.emplace_back("the no-data values of all channels but the first");
  if (!stack.description.empty() && !Exif::from_block(metadata.exif).text(Exif::description_tag).empty())
    losses.emplace_back("the description, whose place that of the stack takes");
  return losses;
}

}  // namespace clfilter::detail
