// Writes a TIFF in strips, which cores pack side by side. It uses no predictor, because ImageJ before 1.53v
// ignores one under deflate, and shows the differences.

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

/// The size of compressed strips is not known beforehand, and so counts as that of plain ones.
bool needs_big_tiff(const Shape& shape, const Metadata& metadata, const std::string& description) {
  const std::size_t beside = 1024 * shape.slices() * shape.channels + metadata.profile.size() +
                             (metadata.mask ? shape.width * shape.height / 7 : 0) + description.size() +
                             (std::size_t{16} << 20);
  return shape.bytes() + shape.bytes() / 128 + beside > UINT32_MAX;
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

class TiffEncoder final : public Encoder {
 public:
  explicit TiffEncoder(const EncoderSetup& setup)
      : setup_(setup),
        shape_(setup.shape),
        stack_(shape_, setup.metadata),
        compression_(compression_for(setup, stack_)),
        channel_pages_(shape_.channels / stack_.image.samples),
        strip_rows_(
            std::min(shape_.height, divide_up(deflate_block_bytes, shape_.row_bytes() / channel_pages_))),
        tiff_(setup.output, needs_big_tiff(shape_, setup.metadata, stack_.description)) {
    grain = shape_.slices() > 1 || channel_pages_ > 1 ? shape_.height : strip_rows_;
    // ImageJ reads a plain stack as one block, so room is made for that, and the directories follow it.
    if (compression_ > 0 || stack_.image.count() == 1 || shape_.type == SampleType::boolean) return;
    next_plain_strip_ = setup.output.size();
    setup.output.write_at(*next_plain_strip_ + round_up(shape_.bytes(), 2) - 1, std::array{std::byte{0}});
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    std::vector<Strip> strips;
    for (std::size_t done = 0; done < rows; done += shape_.height) {
      const std::size_t count = std::min(rows - done, shape_.height);
      for (std::size_t channel = 0; channel < channel_pages_; ++channel) {
        for (std::size_t y = 0; y < count; y += strip_rows_)
          strips.push_back({from + (done + y) * shape_.row_bytes(), (first + done + y) % shape_.height,
                            std::min(strip_rows_, count - y), channel});
      }
    }
    const bool is_plain = compression_ == 0 && channel_pages_ == 1 && shape_.type != SampleType::boolean;
    if (!is_plain)
      in_parallel(strips.size(), [&](std::size_t k, std::size_t) { strips[k].packed = packed(strips[k]); });
    for (const Strip& strip : strips) {
      if (strip.y == 0) begin_page();
      const Bytes bytes =
          is_plain ? Bytes(strip.from, strip.rows * shape_.row_bytes()) : as_bytes(strip.packed);
      write_strip(strip.y, bytes);
      if (strip.y + strip.rows == shape_.height) tiff_.check(TIFFWriteDirectory(tiff_) != 0);
    }
    const bool masks_alpha = needs_mask_for_alpha(shape_, setup_.metadata);
    if (masks_alpha) note_hidden(rows, from);
    if (first + rows == all_rows(shape_) && (masks_alpha || setup_.metadata.mask) &&
        stack_.image.count() == 1)
      write_mask(masks_alpha ? hidden_ : *setup_.metadata.mask);
  }

 private:
  struct Strip {
    const std::byte* from;
    std::size_t y, rows, channel;
    std::string packed{};
  };

  void note_hidden(std::size_t rows, const std::byte* from) {
    const ConstView part(from, with_size(shape_, shape_.width, rows));
    std::vector<double> values(shape_.row_samples());
    for (std::size_t y = 0; y < rows; ++y) {
      read_row(part, y, values.data());
      for (std::size_t x = 1; x <= shape_.width; ++x)
        hidden_.missing.push_back(values[x * shape_.channels - 1] == 0);
    }
  }

  void write_strip(std::size_t y, Bytes bytes) {
    tiff_.next_place = next_plain_strip_;
    tiff_.check(TIFFWriteRawStrip(tiff_, y / strip_rows_, const_cast<std::byte*>(bytes.data()),
                                  std::ssize(bytes)) == std::ssize(bytes));
    tiff_.next_place.reset();
    if (next_plain_strip_) *next_plain_strip_ += bytes.size();
  }

  /// As GDAL has it: a further page, with a bit that is set for each pixel that is there.
  void write_mask(const MissingMask& mask) {
    set_layout(mask.channels, 1, PHOTOMETRIC_MASK, COMPRESSION_ADOBE_DEFLATE);
    tiff_.set(TIFFTAG_SUBFILETYPE, FILETYPE_MASK);
    const std::size_t count = shape_.width * mask.channels;
    const std::size_t length = divide_up(count, 8);
    for (std::size_t top = 0; top < shape_.height; top += strip_rows_) {
      std::vector<std::byte> bits(std::min(strip_rows_, shape_.height - top) * length);
      for (std::size_t y = 0; y < bits.size() / length; ++y) {
        for (std::size_t x = 0; x < count; ++x)
          bits[y * length + x / 8] |=
              mask.missing[(top + y) * count + x] ? std::byte{0} : std::byte{0x80} >> x % 8;
      }
      write_strip(top, as_bytes(deflated(bits, 1)));
    }
    tiff_.check(TIFFWriteDirectory(tiff_) != 0);
  }

  std::string packed(const Strip& strip) const {
    const std::size_t size = size_of(shape_.type);
    const std::size_t count = shape_.width * stack_.image.samples;
    const bool is_bits = shape_.type == SampleType::boolean;
    const std::size_t length = is_bits ? divide_up(count, 8) : count * size;
    std::vector<std::byte> samples(strip.rows * length);
    std::vector<std::byte> picked(channel_pages_ > 1 ? count * size : 0);
    const StridedCopy picking({{count, static_cast<Index>(channel_pages_ * size), static_cast<Index>(size)}},
                              size);
    for (std::size_t y = 0; y < strip.rows; ++y) {
      const std::byte* row = strip.from + y * shape_.row_bytes();
      if (channel_pages_ > 1)
        picking.run(std::exchange(row, picked.data()) + strip.channel * size, picked.data());
      std::byte* to = &samples[y * length];
      if (is_bits) {
        for (std::size_t x = 0; x < count; ++x) to[x / 8] |= std::min(row[x], std::byte{1}) << (7 - x % 8);
      } else {
        std::memcpy(to, row, length);
      }
    }
    return compression_ > 0 ? deflated(samples, compression_) : std::string(as_text(samples));
  }

  void set_layout(std::size_t samples, std::size_t bits, std::size_t photometric, std::size_t compression) {
    for (const auto& [tag, value] : std::initializer_list<std::pair<std::uint32_t, std::size_t>>{
             {TIFFTAG_IMAGEWIDTH, shape_.width},
             {TIFFTAG_IMAGELENGTH, shape_.height},
             {TIFFTAG_ROWSPERSTRIP, strip_rows_},
             {TIFFTAG_SAMPLESPERPIXEL, samples},
             {TIFFTAG_BITSPERSAMPLE, bits},
             {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
             {TIFFTAG_PHOTOMETRIC, photometric},
             {TIFFTAG_COMPRESSION, compression}})
      tiff_.set(tag, static_cast<std::uint32_t>(value));
  }

  void set_palette(const Palette& palette) {
    const std::size_t count = std::size_t{1} << 8 * size_of(shape_.type);
    std::vector<std::uint16_t> table(3 * count);
    for (std::size_t k = 0; k < std::min(count, palette.colours.size()); ++k) {
      for (std::size_t c = 0; c < 3; ++c) table[c * count + k] = palette.colours[k][c];
    }
    tiff_.set(TIFFTAG_COLORMAP, table.data(), &table[count], &table[2 * count]);
  }

  void begin_page() {
    const Metadata& metadata = setup_.metadata;
    const int samples = stack_.image.samples;
    const bool is_rgb = samples >= (shape_.alpha ? 4 : 3) &&
                        metadata.is_rgb.value_or(samples == (shape_.alpha ? 4 : 3)) &&
                        shape_.type != SampleType::boolean;
    const bool has_palette = metadata.palette && takes_palette(shape_.type);
    const char kind = sample_traits(shape_.type).numpy_code[0];
    set_layout(samples, kind == 'b' ? 1 : 8 * size_of(shape_.type),
               is_rgb                   ? PHOTOMETRIC_RGB
               : has_palette            ? PHOTOMETRIC_PALETTE
               : metadata.zero_is_white ? PHOTOMETRIC_MINISWHITE
                                        : PHOTOMETRIC_MINISBLACK,
               compression_ > 0 ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    tiff_.set(TIFFTAG_SAMPLEFORMAT, kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                                    : kind == 'i' ? SAMPLEFORMAT_INT
                                                  : SAMPLEFORMAT_UINT);
    if (has_palette) set_palette(*metadata.palette);
    if (metadata.orientation != 1) tiff_.set(TIFFTAG_ORIENTATION, metadata.orientation);
    const int colours = is_rgb ? 3 : 1;
    std::vector<std::uint16_t> extras(samples - colours, EXTRASAMPLE_UNSPECIFIED);
    if (shape_.alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;
    if (const int inner = metadata.inner_alpha.value_or(0); inner >= colours && inner < samples)
      extras[inner - colours] = EXTRASAMPLE_UNASSALPHA;
    if (!extras.empty()) tiff_.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
    if (const auto& resolution = stack_.resolution) {
      tiff_.set(TIFFTAG_XRESOLUTION, resolution->x);
      tiff_.set(TIFFTAG_YRESOLUTION, resolution->y);
      tiff_.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE + static_cast<int>(resolution->unit));
    }
    if (pages_begun_++ > 0) return;
    if (!stack_.description.empty()) tiff_.set(TIFFTAG_IMAGEDESCRIPTION, stack_.description.c_str());
    write_tags(tiff_, setup_.output, metadata, !stack_.description.empty(), !stack_.holds_calibration);
    if (stack_.is_for_imagej && metadata.hyperstack)
      write_imagej_tag(tiff_, stack_.image, *metadata.hyperstack);
  }

  const EncoderSetup& setup_;
  const Shape& shape_;
  WrittenStack stack_;
  int compression_;
  std::size_t channel_pages_, strip_rows_;
  Tiff tiff_;
  std::size_t pages_begun_ = 0;
  MissingMask hidden_;
  std::optional<std::size_t> next_plain_strip_;  ///< Its place, where all pixels lie in one block.
};

}  // namespace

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

std::unique_ptr<Encoder> make_tiff_encoder(const EncoderSetup& setup) {
  return std::make_unique<TiffEncoder>(setup);
}

}  // namespace clfilter::detail
