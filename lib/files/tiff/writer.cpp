// Writes a TIFF in strips, which cores pack side by side.

#include <cstring>

#include "files/deflate.hpp"
#include "files/rearrange.hpp"
#include "files/tiff/stack.hpp"
#include "files/tiff/tags.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// TIFF's horizontal predictor: each sample as its difference from that of the pixel before.
template <class Sample>
void put_differences(const std::byte* row, std::size_t count, std::size_t channels, std::byte* to) {
  const auto* samples = reinterpret_cast<const Sample*>(row);
  std::transform(samples + channels, samples + count, samples,
                 std::copy_n(samples, channels, reinterpret_cast<Sample*>(to)),
                 [](Sample sample, Sample before) { return static_cast<Sample>(sample - before); });
}

/// The size of compressed strips is not known beforehand, and so counts as that of plain ones.
bool needs_big_tiff(const Shape& shape, const Metadata& metadata, const std::string& description) {
  const std::size_t beside = 1024 * shape.slices() * shape.channels + metadata.profile.size() +
                             description.size() + (std::size_t{16} << 20);
  return shape.bytes() + shape.bytes() / 128 + beside > UINT32_MAX;
}

class TiffEncoder final : public Encoder {
 public:
  explicit TiffEncoder(const EncoderSetup& setup)
      : setup_(setup),
        shape_(setup.shape),
        stack_(shape_, setup.metadata),
        channel_pages_(shape_.channels / stack_.samples),
        strip_rows_(
            std::min(shape_.height, divide_up(deflate_block_bytes, shape_.row_bytes() / channel_pages_))),
        predicts_(setup.options.compression > 0 && is_integer(shape_.type) &&
                  shape_.type != SampleType::boolean && size_of(shape_.type) <= 2),
        tiff_(setup.output, needs_big_tiff(shape_, setup.metadata, stack_.description)) {
    grain = shape_.slices() > 1 || channel_pages_ > 1 ? shape_.height : strip_rows_;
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
    const bool is_plain =
        setup_.options.compression == 0 && channel_pages_ == 1 && shape_.type != SampleType::boolean;
    if (!is_plain)
      in_parallel(strips.size(), [&](std::size_t k, std::size_t) { strips[k].packed = packed(strips[k]); });
    for (const Strip& strip : strips) {
      if (strip.y == 0) begin_page();
      const Bytes bytes =
          is_plain ? Bytes(strip.from, strip.rows * shape_.row_bytes()) : as_bytes(strip.packed);
      tiff_.check(TIFFWriteRawStrip(tiff_, strip.y / strip_rows_, const_cast<std::byte*>(bytes.data()),
                                    std::ssize(bytes)) == std::ssize(bytes));
      if (strip.y + strip.rows == shape_.height) tiff_.check(TIFFWriteDirectory(tiff_) != 0);
    }
  }

 private:
  struct Strip {
    const std::byte* from;
    std::size_t y, rows, channel;
    std::string packed{};
  };

  std::string packed(const Strip& strip) const {
    const std::size_t size = size_of(shape_.type);
    const std::size_t count = shape_.width * stack_.samples;
    const bool is_bits = shape_.type == SampleType::boolean;
    const std::size_t length = is_bits ? divide_up(count, 8) : count * size;
    std::vector<std::byte> samples(strip.rows * length);
    std::vector<std::byte> picked(channel_pages_ > 1 ? count * size : 0);
    for (std::size_t y = 0; y < strip.rows; ++y) {
      const std::byte* row = strip.from + y * shape_.row_bytes();
      if (channel_pages_ > 1)
        rearrange(std::exchange(row, picked.data()) + strip.channel * size,
                  std::array{SourceAxis{count, channel_pages_}}, size, picked.data());
      std::byte* to = &samples[y * length];
      if (is_bits) {
        for (std::size_t x = 0; x < count; ++x) to[x / 8] |= std::min(row[x], std::byte{1}) << (7 - x % 8);
      } else if (predicts_) {
        (size == 1 ? put_differences<std::uint8_t> : put_differences<std::uint16_t>)(row, count,
                                                                                     stack_.samples, to);
      } else {
        std::memcpy(to, row, length);
      }
    }
    return setup_.options.compression > 0 ? deflated(samples, setup_.options.compression)
                                          : std::string(as_text(samples));
  }

  void begin_page() {
    const int samples = stack_.samples;
    const bool is_rgb = samples >= 3 && setup_.metadata.is_rgb.value_or(samples == (shape_.alpha ? 4 : 3)) &&
                        shape_.type != SampleType::boolean;
    const char kind = sample_traits(shape_.type).numpy_code[0];
    for (const auto& [tag, value] : std::initializer_list<std::pair<std::uint32_t, std::size_t>>{
             {TIFFTAG_IMAGEWIDTH, shape_.width},
             {TIFFTAG_IMAGELENGTH, shape_.height},
             {TIFFTAG_ROWSPERSTRIP, strip_rows_},
             {TIFFTAG_SAMPLESPERPIXEL, samples},
             {TIFFTAG_BITSPERSAMPLE, kind == 'b' ? 1 : 8 * size_of(shape_.type)},
             {TIFFTAG_SAMPLEFORMAT, kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                                    : kind == 'i' ? SAMPLEFORMAT_INT
                                                  : SAMPLEFORMAT_UINT},
             {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
             {TIFFTAG_PHOTOMETRIC, is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK},
             {TIFFTAG_COMPRESSION,
              setup_.options.compression > 0 ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE}})
      tiff_.set(tag, static_cast<std::uint32_t>(value));
    if (predicts_) tiff_.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    std::vector<std::uint16_t> extras(samples - (is_rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
    if (shape_.alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;
    if (!extras.empty()) tiff_.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
    if (const auto& resolution = stack_.resolution) {
      tiff_.set(TIFFTAG_XRESOLUTION, resolution->x);
      tiff_.set(TIFFTAG_YRESOLUTION, resolution->y);
      tiff_.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE + static_cast<int>(resolution->unit));
    }
    if (pages_begun_++ > 0) return;
    if (!stack_.description.empty()) tiff_.set(TIFFTAG_IMAGEDESCRIPTION, stack_.description.c_str());
    write_tags(tiff_, setup_.output, setup_.metadata, !stack_.description.empty());
  }

  const EncoderSetup& setup_;
  const Shape& shape_;
  WrittenStack stack_;
  std::size_t channel_pages_, strip_rows_;
  bool predicts_;
  Tiff tiff_;
  std::size_t pages_begun_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_tiff_encoder(const EncoderSetup& setup) {
  return std::make_unique<TiffEncoder>(setup);
}

}  // namespace clfilter::detail
