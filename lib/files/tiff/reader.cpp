// Reads a TIFF by rows of blocks, which cores decode side by side.

#include <clfilter/error.hpp>

#include <cstring>

#include "files/beside.hpp"
#include "files/deflate.hpp"
#include "files/exif.hpp"
#include "files/tiff/samples.hpp"
#include "files/tiff/series.hpp"
#include "files/tiff/tags.hpp"
#include "platform/text.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"
#include "values/strided_copy.hpp"

namespace clfilter::detail {
namespace {

/// A larger strip is read row by row.
constexpr std::size_t most_strip_bytes = std::size_t{4} << 20;

/// libtiff can turn YCbCr into RGB block by block only if that is JPEG's.
bool is_only_read_whole(const TiffPage& page) {
  return page.compression == COMPRESSION_OJPEG || (page.format.photometric == PHOTOMETRIC_YCBCR &&
                                                   (page.compression != COMPRESSION_JPEG || page.planes > 1));
}

bool has_long_strips(const TiffPage& page) {
  return !page.is_tiled && page.block_row_bytes() * page.block_height > most_strip_bytes;
}

/// Rows of a page, to be decoded to their place in a buffer.
struct Piece {
  std::size_t page, first, rows;
  std::byte* to;
};

class TiffDecoder final : public Decoder {
 public:
  /// The handle is at the first page of the series, whose metadata has been read.
  TiffDecoder(const InputFile& file, std::unique_ptr<Tiff> handle, TiffSeries series, Metadata read,
              const ReadOptions& options)
      : file_(file),
        handles_(worker_count()),
        pages_(std::move(series.pages)),
        stack_(std::move(series.stack)) {
    const Tiff& tiff = *(handles_[0] = std::move(handle));
    const TiffPage& page = pages_[0];
    metadata = std::move(read);
    if (!metadata.hyperstack &&
        std::ranges::count(pages_, page.palette_hash, &TiffPage::palette_hash) != std::ssize(pages_))
      throw FileError("the TIFF's pages have different palettes; save it as RGB, or a file for each page");
    samples_ = std::make_unique<TiffSamples>(tiff, page, options.palette, metadata, warnings);
    shape = samples_->shape();
    if (const std::string letters = stack_.take_letters(options.axes, shape.channels);
        stack_.count() > 1 || !options.axes.empty())
      metadata.axis_letters = letters;
    shape.channels =
        static_cast<int>(std::min<std::size_t>(shape.channels * stack_.size_along('C'), INT32_MAX));
    shape.alpha = shape.alpha && stack_.size_along('C') == 1;
    shape.depth = stack_.size_along('Z');
    shape.frames = stack_.size_along('T');
    if (stack_.count() > pages_.size()) find_plain_pages(tiff);
    // The first page's calibration holds for all, whichever axes they make.
    if (auto& calibration = metadata.calibration; !calibration.empty())
      calibration.resize(std::min(shape.channels, 1 << 20) - (shape.alpha ? 1 : 0),
                         Calibration(calibration[0]));

    format = "TIFF";
    const auto is_alike = [&](const TiffPage& other) {
      return other.block_height == page.block_height && has_long_strips(other) == has_long_strips(page);
    };
    needs_whole = std::ranges::any_of(pages_, is_only_read_whole);
    grain = shape.slices() > 1 || !std::ranges::all_of(pages_, is_alike) ? shape.height
            : has_long_strips(page) && !needs_whole                      ? 1
                                                                         : page.block_height;
    orientation = tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION, 1);
  }

  void read(std::size_t first, std::size_t rows, std::byte* to) override {
    const std::size_t channel_pages = stack_.size_along('C');
    const bool is_direct = samples_->are_pixels() && channel_pages == 1;
    // Otherwise a few slices at a time are decoded to a buffer.
    const std::size_t each = is_direct ? rows
                                       : round_up(divide_up(most_strip_bytes, shape.row_bytes()),
                                                  needs_whole ? shape.height : grain);
    const std::size_t stored_row = samples_->stored().row_bytes();
    std::vector<std::byte> stored(is_direct ? 0 : channel_pages * std::min(each, rows) * stored_row);
    for (std::size_t done = 0; done < rows; done += each) {
      const std::size_t count = std::min(each, rows - done);
      std::vector<Piece> pieces;
      for (std::size_t c = 0; c < channel_pages; ++c)
        add_pieces(pieces, first + done, count, c, is_direct ? to : &stored[c * count * stored_row]);
      decode(pieces);
      if (!is_direct) join(stored.data(), count, to + done * shape.row_bytes());
    }
  }

 private:
  /// MetaMorph, and beyond 4 GB ImageJ, write one directory, and the pixels of all pages after the first.
  void find_plain_pages(const Tiff& tiff) {
    plain_start_ = TIFFGetStrileOffset(tiff, 0);
    const Shape& page = samples_->stored();
    if (pages_[0].compression != COMPRESSION_NONE || pages_[0].is_tiled || pages_[0].planes > 1 ||
        pages_[0].format.bits % 8 != 0)
      throw FileError(cat("the TIFF describes ", stack_.count(),
                          " pages, and has a directory for one; clfilter finds the others only if they are "
                          "plain rows, so save it without compression"));
    if (stack_.count() > (file_.size() - plain_start_) / page.bytes()) refuse_page_count(stack_.count(), 1);
  }

  void add_pieces(std::vector<Piece>& pieces, std::size_t first, std::size_t rows, std::size_t channel,
                  std::byte* to) const {
    for (std::size_t done = 0; done < rows; done += pieces.back().rows) {
      const std::size_t slice = (first + done) / shape.height;
      const std::size_t y = (first + done) % shape.height;
      pieces.push_back({stack_.place_of(slice / shape.depth, slice % shape.depth, channel), y,
                        std::min(rows - done, shape.height - y), to + done * samples_->stored().row_bytes()});
    }
  }

  void decode(const std::vector<Piece>& pieces) {
    std::vector<std::pair<const Piece*, std::size_t>> blocks;
    for (const Piece& piece : pieces) {
      const TiffPage& page = pages_[plain_start_ != 0 ? 0 : piece.page];
      if (plain_start_ != 0) {
        read_plain(piece);
      } else if (is_only_read_whole(page)) {
        read_as_rgb(piece);
      } else if (has_long_strips(page)) {
        read_by_rows(piece);
      } else {
        const std::size_t across = divide_up(shape.width, page.block_width);
        for (std::size_t k = piece.first / page.block_height * across;
             k < divide_up(piece.first + piece.rows, page.block_height) * across; ++k)
          blocks.emplace_back(&piece, k);
      }
    }
    std::vector<std::vector<std::byte>> buffers(worker_count());
    in_parallel(blocks.size(), [&](std::size_t k, std::size_t worker) {
      read_block(*blocks[k].first, blocks[k].second, handles_[worker], buffers[worker]);
    });
  }

  Tiff& at_page(std::unique_ptr<Tiff>& handle, const TiffPage& page) const {
    if (!handle) handle = std::make_unique<Tiff>(file_);
    handle->go_to(page.directory);
    if (page.format.photometric == PHOTOMETRIC_YCBCR && !is_only_read_whole(page) &&
        handle->get<int>(TIFFTAG_JPEGCOLORMODE) != JPEGCOLORMODE_RGB)
      handle->set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return *handle;
  }

  /// libtiff stops once it has a block's pixels, and so may never come to the checksum of a damaged one.
  void require_checksum(const Tiff& tiff, const TiffPage& page, std::size_t block) const {
    if ((page.compression == COMPRESSION_ADOBE_DEFLATE || page.compression == COMPRESSION_DEFLATE) &&
        tiff.get<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB &&
        !is_sound_stream(file_, TIFFGetStrileOffset(tiff, block), TIFFGetStrileByteCount(tiff, block)))
      refuse_tiff(cat("the deflated data of block ", block, " is wrong"));
  }

  /// The block of that number in each plane. A piece holds whole blocks.
  void read_block(const Piece& piece, std::size_t block, std::unique_ptr<Tiff>& handle,
                  std::vector<std::byte>& buffer) const {
    const TiffPage& page = pages_[piece.page];
    const Shape& stored = samples_->stored();
    Tiff& tiff = at_page(handle, page);
    const std::size_t across = divide_up(shape.width, page.block_width);
    const std::size_t x = block % across * page.block_width;
    const std::size_t y = block / across * page.block_height;
    const std::size_t width = std::min(page.block_width, shape.width - x);
    const std::size_t rows = std::min(page.block_height, shape.height - y);
    std::byte* corner = piece.to + (y - piece.first) * stored.row_bytes() + x * stored.pixel_bytes();
    const bool in_place = !page.is_tiled && page.planes == 1 && page.format.bits % 8 == 0;
    const auto bytes =
        static_cast<tmsize_t>(page.block_row_bytes() * (page.is_tiled ? page.block_height : rows));
    buffer.resize(in_place ? 0 : bytes);
    for (int plane = 0; plane < page.planes; ++plane, corner += size_of(stored.type)) {
      const std::size_t number =
          (page.first_plane + plane) * across * divide_up(shape.height, page.block_height) + block;
      if (TIFFGetStrileByteCount(tiff, number) == 0) {
        fill_absent(corner, width, rows, page.samples_in_block());
        continue;
      }
      require_checksum(tiff, page, number);
      tiff.check((page.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                     tiff, number, in_place ? corner : buffer.data(), bytes) == bytes);
      for (std::size_t row = 0; row < rows && !in_place; ++row)
        samples_->unpack(&buffer[row * page.block_row_bytes()], width, page.samples_in_block(),
                         corner + row * stored.row_bytes());
    }
  }

  void fill_absent(std::byte* corner, std::size_t width, std::size_t rows, int samples) const {
    const Shape& stored = samples_->stored();
    visit_type(stored.type, [&]<class Sample>(Sample) {
      const auto value = to_sample<Sample>(samples_->absent());
      for (std::size_t k = 0; k < width * rows; ++k)
        std::fill_n(reinterpret_cast<Sample*>(corner + k / width * stored.row_bytes() +
                                              k % width * stored.pixel_bytes()),
                    samples, value);
    });
  }

  /// Each plane has a handle of its own, which goes on where it was.
  void read_by_rows(const Piece& piece) {
    const TiffPage& page = pages_[piece.page];
    const Shape& stored = samples_->stored();
    std::vector<std::byte> line(page.block_row_bytes());
    for (int plane = 0; plane < page.planes; ++plane) {
      Tiff& tiff = at_page(row_handles_[{piece.page, plane}], page);
      if (TIFFScanlineSize(tiff) != std::ssize(line))
        refuse_tiff("its rows are not of the size that it declares");
      for (std::size_t row = 0; row < piece.rows; ++row) {
        const std::size_t y = piece.first + row;
        const std::size_t strip = TIFFComputeStrip(tiff, y, page.first_plane + plane);
        std::byte* to = piece.to + row * stored.row_bytes() + plane * size_of(stored.type);
        if (TIFFGetStrileByteCount(tiff, strip) == 0) {
          fill_absent(to, shape.width, 1, page.samples_in_block());
          continue;
        }
        if (y % page.block_height == 0) require_checksum(tiff, page, strip);
        tiff.check(TIFFReadScanline(tiff, line.data(), y, page.first_plane + plane) == 1);
        samples_->unpack(line.data(), shape.width, page.samples_in_block(), to);
      }
      if (piece.first + piece.rows == shape.height) row_handles_.erase({piece.page, plane});
    }
  }

  void read_plain(const Piece& piece) const {
    const Shape& stored = samples_->stored();
    const std::span to(piece.to, piece.rows * stored.row_bytes());
    file_.read(plain_start_ + piece.page * stored.bytes() + piece.first * stored.row_bytes(), to);
    if (TIFFIsByteSwapped(*handles_[0]) != 0) swap_bytes(to, size_of(stored.type));
  }

  void read_as_rgb(const Piece& piece) {
    const Shape& stored = samples_->stored();
    if (stored.type != SampleType::u8 || stored.channels > 3) refuse_kind("this kind of JPEG in a TIFF");
    Tiff& tiff = at_page(handles_[0], pages_[piece.page]);
    std::vector<std::uint32_t> pixels(stored.width * stored.height);
    tiff.check(TIFFReadRGBAImageOriented(tiff, stored.width, stored.height, pixels.data(),
                                         tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION, 1), 1) != 0);
    for (std::size_t k = 0; k < stored.bytes(); ++k)
      piece.to[k] = static_cast<std::byte>(pixels[k / stored.channels] >> 8 * (k % stored.channels));
  }

  /// From the stored rows of each channel's page, to rows of the image.
  void join(const std::byte* stored, std::size_t rows, std::byte* to) const {
    const std::size_t channel_pages = stack_.size_along('C');
    const Shape& page = samples_->shape();
    const ArrayLayout in_line = ArrayLayout::contiguous(
        shape.type,
        std::array<std::size_t, 3>{channel_pages, page.width, static_cast<std::size_t>(page.channels)},
        "CXC");
    const StridedCopy interleaving(in_line, in_line.in_image());
    std::vector<std::vector<std::byte>> lines(worker_count());
    in_parallel(rows, [&](std::size_t row, std::size_t worker) {
      std::vector<std::byte>& line = lines[worker];
      line.resize(shape.row_bytes());
      std::byte* pixels = to + row * shape.row_bytes();
      for (std::size_t c = 0; c < channel_pages; ++c)
        samples_->to_pixels(stored + (c * rows + row) * samples_->stored().row_bytes(),
                            channel_pages > 1 ? &line[c * page.row_bytes()] : pixels);
      if (channel_pages > 1) interleaving.run(line.data(), pixels);
    });
  }

  const InputFile& file_;
  std::vector<std::unique_ptr<Tiff>> handles_;  ///< For each worker.
  std::map<std::pair<std::size_t, int>, std::unique_ptr<Tiff>> row_handles_;
  std::vector<TiffPage> pages_;
  PageStack stack_;
  std::unique_ptr<TiffSamples> samples_;
  std::size_t plain_start_ = 0;  ///< Of pages without directories, if there are such.
};

std::shared_ptr<const MissingMask> read_inner_mask(const InputFile& file, const TiffPage& page) {
  auto handle = std::make_unique<Tiff>(file);
  handle->go_to(page.directory);
  // With a georeference, its bits are taken as they stand.
  TiffDecoder decoder(file, std::move(handle), {{page}, {}}, {.georeference = Georeference{}}, {});
  return read_mask(decoder);
}

/// The first of the page's extra samples that is alpha, unless that is the last.
std::optional<int> inner_alpha_of(const Tiff& tiff, int samples) {
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extras) == 0) return std::nullopt;
  for (int k = 0; k + 1 < count; ++k) {
    if (extras[k] == EXTRASAMPLE_UNASSALPHA) return samples - count + k;
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Decoder> open_tiff(InputFile& file, const Request& request) {
  auto tiff = std::make_unique<Tiff>(file);
  Metadata metadata;
  Warnings warnings;
  TiffSeries series = find_series(*tiff, file.size(), request, metadata, warnings);
  const TiffPage& page = series.pages[0];
  const Shape bands{page.format.width, page.format.height, page.format.samples, SampleType::u8,
                    page.format.has_alpha()};
  read_tags(*tiff, bands, metadata, warnings);
  metadata.inner_alpha = inner_alpha_of(*tiff, bands.channels);
  Exif::from_tiff(file, page.directory, !series.stack.is_described).move_to(metadata);
  if (series.mask) metadata.mask = read_inner_mask(file, *series.mask);
  read_files_beside(request.path, bands, metadata);
  if (metadata.mask && series.stack.count() > 1)
    throw FileError("the mask beside the TIFF is for one page, and it has several");

  auto decoder = std::make_unique<TiffDecoder>(file, std::move(tiff), std::move(series), std::move(metadata),
                                               request.options);
  decoder->warnings.insert(decoder->warnings.begin(), warnings.begin(), warnings.end());
  return decoder;
}

}  // namespace clfilter::detail
