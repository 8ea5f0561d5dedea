#include "files/tiff/samples.hpp"

#include <clfilter/error.hpp>

#include <clfilter/missing.hpp>

#include <bit>
#include <cstring>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

bool is_wide(const PageFormat& format) {
  return format.bits == 64 &&
         (format.sample_format == SAMPLEFORMAT_UINT || format.sample_format == SAMPLEFORMAT_INT);
}

SampleType stored_type(const PageFormat& format) {
  const bool is_unsigned =
      format.sample_format == SAMPLEFORMAT_UINT || format.sample_format == SAMPLEFORMAT_VOID;
  if (is_unsigned && format.bits == 1 && format.photometric != PHOTOMETRIC_PALETTE)
    return SampleType::boolean;
  if (is_unsigned && format.bits <= 16) return format.bits <= 8 ? SampleType::u8 : SampleType::u16;
  // Integers of 64 bits are moved as doubles, which have their size.
  if (is_wide(format)) return SampleType::f64;
  const char* kind = is_unsigned                                   ? "u"
                     : format.sample_format == SAMPLEFORMAT_INT    ? "i"
                     : format.sample_format == SAMPLEFORMAT_IEEEFP ? "f"
                                                                   : "complex ";
  const std::string name = cat(kind, format.bits);
  const auto* found = std::ranges::find(sample_types, name, &SampleTraits::name);
  if (found == sample_types.end())
    throw FileError(cat("clfilter does not read a TIFF of ", name,
                        " samples; save it as floats, or as integers of 8, 16, 32 or 64 bits"));
  return found->type;
}

Palette palette_of(const Tiff& tiff, int bits) {
  const std::uint16_t* red = nullptr;
  const std::uint16_t* green = nullptr;
  const std::uint16_t* blue = nullptr;
  if (bits > 16 || TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    refuse_tiff("it lacks its palette");
  Palette palette{std::vector<std::array<std::uint16_t, 4>>(std::size_t{1} << bits)};
  // Some writers store 8 bits where the format asks for 16.
  int gain = 257;
  for (std::size_t k = 0; k < palette.colours.size(); ++k)
    gain = (red[k] | green[k] | blue[k]) > 255 ? 1 : gain;
  const auto widen = [&](int value) { return static_cast<std::uint16_t>(value * gain); };
  for (std::size_t k = 0; k < palette.colours.size(); ++k)
    palette.colours[k] = {widen(red[k]), widen(green[k]), widen(blue[k]), UINT16_MAX};
  return palette;
}

template <std::size_t size>
void spread(const std::byte* from, std::size_t pixels, std::byte* to, std::size_t step) {
  for (std::size_t x = 0; x < pixels; ++x) std::memcpy(to + x * step, from + x * size, size);
}

}  // namespace

TiffSamples::TiffSamples(const Tiff& tiff, const TiffPage& page, PaletteUse palette_use, Metadata& metadata,
                         Warnings& warnings)
    : bits_(page.format.bits),
      is_signed_(page.format.sample_format == SAMPLEFORMAT_INT),
      stored_{page.format.width, page.format.height, page.format.samples, stored_type(page.format)},
      shape_(is_wide(page.format) ? with_type(stored_, SampleType::i32) : stored_),
      nodata_(metadata.nodata),
      absent_(nodata_.value_or(0)) {
  const PageFormat& format = page.format;
  const bool has_alpha = format.has_alpha();
  const bool is_of_pictures = stored_.type == SampleType::u8 || stored_.type == SampleType::u16;
  // Fewer than 8 bits are a picture's. More are a sensor's counts, and a map's are values too.
  const bool is_picture =
      bits_ < 8 && !metadata.georeference && metadata.calibration.empty() && !metadata.hyperstack;
  gain_ = is_picture && bits_ > 1 ? 255 / white() : 1;
  metadata.is_rgb = format.photometric == PHOTOMETRIC_RGB || format.photometric == PHOTOMETRIC_YCBCR;
  if (format.photometric == PHOTOMETRIC_PALETTE && format.samples == 1 && is_of_pictures) {
    take_palette(tiff, palette_use, metadata);
  } else if (format.photometric == PHOTOMETRIC_SEPARATED && format.samples == (has_alpha ? 5 : 4) &&
             is_of_pictures && bits_ % 8 == 0) {
    if (marks_missing(metadata, stored_.type) && !metadata.mask)
      refuse_kind("a TIFF of inks with a no-data value");
    inks_.emplace(std::exchange(metadata.profile, {}), stored_.type, false, has_alpha, warnings);
    --shape_.channels;
    metadata.is_rgb = true;
  } else if (format.photometric > PHOTOMETRIC_RGB && format.photometric != PHOTOMETRIC_CFA && !page.is_mask &&
             (format.photometric != PHOTOMETRIC_YCBCR || format.samples != 3 || bits_ != 8)) {
    refuse_kind(cat("a TIFF of ", format.samples, " samples with the photometric interpretation ",
                    format.photometric));
  }
  shape_.alpha = has_alpha;
  is_premultiplied_ = has_alpha && format.last_extra == EXTRASAMPLE_ASSOCALPHA;
  is_inverted_ = format.photometric == PHOTOMETRIC_MINISWHITE && is_picture;
  metadata.zero_is_white = format.photometric == PHOTOMETRIC_MINISWHITE && !is_picture;
  if (nodata_) convert_nodata(metadata);
}

double TiffSamples::white() const {
  return is_integer(stored_.type) && bits_ < 16 && bits_ != 8 ? (1 << bits_) - 1 : full_scale(stored_.type);
}

void TiffSamples::take_palette(const Tiff& tiff, PaletteUse use, Metadata& metadata) {
  Palette palette = palette_of(tiff, bits_);
  const bool is_automatic = use == PaletteUse::automatic;
  if (is_automatic && is_grey_ramp(palette)) {
    gain_ = bits_ < 8 && !metadata.georeference ? 255 / white() : 1;
    return;
  }
  gain_ = 1;
  // In a hyperstack, and over samples that measure something, a palette is only a way to show them.
  const bool only_shows = metadata.hyperstack || !metadata.calibration.empty();
  palette.holds_classes =
      use == PaletteUse::classes || (is_automatic && metadata.georeference && !only_shows);
  if (palette.holds_classes || (is_automatic && only_shows)) {
    metadata.palette = std::move(palette);
    return;
  }
  for (const auto& [red, green, blue, alpha] : palette.colours)
    palette_.push_back({static_cast<std::uint8_t>(red >> 8), static_cast<std::uint8_t>(green >> 8),
                        static_cast<std::uint8_t>(blue >> 8), 255});
  shape_ = {stored_.width, stored_.height, 3};
  metadata.is_rgb = true;
  metadata.calibration.clear();
}

void TiffSamples::convert_nodata(Metadata& metadata) {
  const double stored = nodata_.value_or(0);
  if (!palette_.empty()) {
    // Another entry may have the same colour.
    metadata.nodata.reset();
    if (!(stored >= 0 && stored < static_cast<double>(palette_.size()))) return;
    palette_[static_cast<std::size_t>(stored)][3] = 0;
    shape_.channels = 4;
    shape_.alpha = true;
  } else if (stored_.type != shape_.type) {
    if (std::abs(stored) > INT32_MAX) metadata.nodata = INT32_MIN;
    const double lowest = is_signed_ ? -0x1p63 : 0;
    const std::uint64_t bits = !(stored >= lowest)                        ? 0
                               : stored >= (is_signed_ ? 0x1p63 : 0x1p64) ? UINT64_MAX >> (is_signed_ ? 1 : 0)
                               : is_signed_                               ? static_cast<std::int64_t>(stored)
                                            : static_cast<std::uint64_t>(stored);
    absent_ = std::bit_cast<double>(bits);
  } else if (is_inverted_ || gain_ != 1) {
    metadata.nodata = std::rint((is_inverted_ ? white() - stored : stored) * gain_);
  }
}

bool TiffSamples::are_pixels() const {
  return palette_.empty() && !inks_ && !is_inverted_ && !is_premultiplied_ && gain_ == 1 &&
         stored_.type == shape_.type;
}

void TiffSamples::unpack(const std::byte* from, std::size_t pixels, int each, std::byte* to) const {
  const std::size_t size = size_of(stored_.type);
  const std::size_t step = stored_.pixel_bytes();
  if (std::cmp_equal(bits_, 8 * size)) {
    if (each == stored_.channels) return static_cast<void>(std::memcpy(to, from, pixels * step));
    return (size == 1   ? spread<1>
            : size == 2 ? spread<2>
            : size == 4 ? spread<4>
                        : spread<8>)(from, pixels, to, step);
  }
  std::uint32_t pending = 0;
  int count = 0;
  for (std::size_t x = 0; x < pixels; ++x) {
    for (int c = 0; c < each; ++c) {
      for (; count < bits_; count += 8) pending = pending << 8 | std::to_integer<std::uint32_t>(*from++);
      const auto value = static_cast<std::uint16_t>(pending >> (count -= bits_) & ((1U << bits_) - 1));
      if (size == 1) to[x * step + c] = static_cast<std::byte>(value);
      if (size == 2) std::memcpy(to + x * step + c * size, &value, size);
    }
  }
}

void TiffSamples::to_pixels(const std::byte* from, std::byte* to) const {
  const std::size_t width = stored_.width;
  if (are_pixels()) return static_cast<void>(std::memcpy(to, from, shape_.row_bytes()));
  if (bits_ == 64 && shape_.type == SampleType::i32)
    return narrow_integers({from, stored_.row_bytes()}, is_signed_, nodata_, to);
  if (inks_) inks_->to_rgb(from, to, width);
  if (inks_ && !is_premultiplied_) return;
  const Shape row{width, 1, inks_ ? shape_.channels : stored_.channels, stored_.type};
  std::vector<double> values(row.row_samples());
  read_row(ConstView(inks_ ? to : from, row), 0, values.data());
  if (!palette_.empty()) {
    for (std::size_t x = 0; x < width; ++x)
      std::memcpy(to + x * shape_.channels, palette_[static_cast<std::size_t>(values[x])].data(),
                  shape_.channels);
    return;
  }
  const double top = white();
  const std::size_t colours = row.channels - (shape_.alpha ? 1 : 0);
  for (std::size_t first = 0; first < values.size(); first += row.channels) {
    const std::span pixel = std::span(values).subspan(first, row.channels);
    for (double& colour : pixel.first(colours)) {
      if (is_inverted_) colour = top - colour;
      if (is_premultiplied_) colour = pixel.back() != 0 ? colour * top / pixel.back() : 0;
    }
    for (double& value : pixel) value *= gain_;
  }
  write_row(View(to, row), 0, values.data());
}

}  // namespace clfilter::detail
