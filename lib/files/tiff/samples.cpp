#include "files/tiff/samples.hpp"

#include <clfilter/error.hpp>

#include <cstring>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

SampleType stored_type(const PageFormat& format) {
  const bool is_unsigned =
      format.sample_format == SAMPLEFORMAT_UINT || format.sample_format == SAMPLEFORMAT_VOID;
  if (is_unsigned && format.bits == 1 && format.photometric != PHOTOMETRIC_PALETTE)
    return SampleType::boolean;
  if (is_unsigned && format.bits <= 16) return format.bits <= 8 ? SampleType::u8 : SampleType::u16;
  const char* kind = is_unsigned                                   ? "u"
                     : format.sample_format == SAMPLEFORMAT_INT    ? "i"
                     : format.sample_format == SAMPLEFORMAT_IEEEFP ? "f"
                                                                   : "complex ";
  const std::string name = cat(kind, format.bits);
  const auto* found = std::ranges::find(sample_types, name, &SampleTraits::name);
  if (found == sample_types.end())
    throw FileError(cat("clfilter does not read a TIFF of ", name,
                        " samples; save it as floats, or as integers of 8, 16 or 32 bits"));
  return found->type;
}

std::vector<std::array<std::uint8_t, 4>> palette_of(const Tiff& tiff, int bits) {
  const std::uint16_t* red = nullptr;
  const std::uint16_t* green = nullptr;
  const std::uint16_t* blue = nullptr;
  if (bits > 16 || TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    refuse_tiff("it lacks its palette");
  std::vector<std::array<std::uint8_t, 4>> palette(std::size_t{1} << bits);
  // Some writers store 8 bits where the format asks for 16.
  int shift = 0;
  for (std::size_t k = 0; k < palette.size(); ++k) shift = (red[k] | green[k] | blue[k]) > 255 ? 8 : shift;
  const auto narrow = [&](int value) { return static_cast<std::uint8_t>(value >> shift); };
  for (std::size_t k = 0; k < palette.size(); ++k)
    palette[k] = {narrow(red[k]), narrow(green[k]), narrow(blue[k]), 255};
  return palette;
}

template <std::size_t size>
void spread(const std::byte* from, std::size_t pixels, std::byte* to, std::size_t step) {
  for (std::size_t x = 0; x < pixels; ++x) std::memcpy(to + x * step, from + x * size, size);
}

}  // namespace

TiffSamples::TiffSamples(const Tiff& tiff, const TiffPage& page, bool is_hyperstack, Metadata& metadata,
                         Warnings& warnings)
    : bits_(page.format.bits),
      stored_{page.format.width, page.format.height, page.format.samples, stored_type(page.format)},
      shape_(stored_) {
  const PageFormat& format = page.format;
  const bool has_alpha =
      format.last_extra == EXTRASAMPLE_ASSOCALPHA || format.last_extra == EXTRASAMPLE_UNASSALPHA;
  const bool is_grey = format.photometric <= PHOTOMETRIC_MINISBLACK ||
                       format.photometric == PHOTOMETRIC_CFA ||
                       (format.photometric == PHOTOMETRIC_PALETTE && is_hyperstack);
  const bool is_of_pictures = stored_.type == SampleType::u8 || stored_.type == SampleType::u16;
  if (format.photometric == PHOTOMETRIC_PALETTE && !is_grey && format.samples == 1 && is_of_pictures) {
    palette_ = palette_of(tiff, bits_);
    shape_ = {format.width, format.height, 3};
  } else if (format.photometric == PHOTOMETRIC_SEPARATED && format.samples == (has_alpha ? 5 : 4) &&
             is_of_pictures && bits_ % 8 == 0) {
    inks_.emplace(std::exchange(metadata.profile, {}), stored_.type, false, has_alpha, warnings);
    --shape_.channels;
  } else if (!is_grey && format.photometric != PHOTOMETRIC_RGB &&
             (format.photometric != PHOTOMETRIC_YCBCR || format.samples != 3 || bits_ != 8)) {
    refuse_kind(cat("a TIFF of ", format.samples, " samples with the photometric interpretation ",
                    format.photometric));
  }
  shape_.alpha = has_alpha && (shape_.channels == 2 || shape_.channels == 4);
  is_premultiplied_ = shape_.alpha && format.last_extra == EXTRASAMPLE_ASSOCALPHA;
  is_inverted_ = format.photometric == PHOTOMETRIC_MINISWHITE && !is_hyperstack && is_integer(stored_.type) &&
                 lowest_of(stored_.type) == 0;
  if (format.photometric == PHOTOMETRIC_MINISWHITE && !is_hyperstack && !is_inverted_)
    warnings.emplace_back(
        "the TIFF shows its lowest value as white; its samples are kept, and other programs will show them "
        "the other way round");
  metadata.is_rgb = !is_grey;
  if (metadata.nodata) convert_nodata(metadata, warnings);
}

double TiffSamples::white() const {
  return is_integer(stored_.type) && bits_ < 16 && bits_ != 8 ? (1 << bits_) - 1 : full_scale(stored_.type);
}

// Fewer than 8 bits are a picture's, and more are a sensor's counts.
double TiffSamples::gain() const { return bits_ > 1 && bits_ < 8 ? 255 / white() : 1; }

void TiffSamples::convert_nodata(Metadata& metadata, Warnings& warnings) {
  const double stored = std::exchange(metadata.nodata, std::nullopt).value_or(0);
  if (inks_) {
    warnings.emplace_back("the no-data value of a CMYK image is passed over");
  } else if (palette_.empty()) {
    metadata.nodata =
        is_inverted_ || gain() != 1 ? std::rint((is_inverted_ ? white() - stored : stored) * gain()) : stored;
  } else if (stored >= 0 && stored < static_cast<double>(palette_.size())) {
    // Another entry may have the same colour.
    palette_[static_cast<std::size_t>(stored)][3] = 0;
    shape_.channels = 4;
    shape_.alpha = true;
  }
}

bool TiffSamples::are_pixels() const {
  return palette_.empty() && !inks_ && !is_inverted_ && !is_premultiplied_ && (bits_ == 1 || bits_ >= 8);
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
  const double factor = gain();
  const std::size_t colours = row.channels - (shape_.alpha ? 1 : 0);
  for (std::size_t first = 0; first < values.size(); first += row.channels) {
    const std::span pixel = std::span(values).subspan(first, row.channels);
    for (double& colour : pixel.first(colours)) {
      if (is_inverted_) colour = top - colour;
      if (is_premultiplied_) colour = pixel.back() != 0 ? colour * top / pixel.back() : 0;
    }
    for (double& value : pixel) value *= factor;
  }
  write_row(View(to, row), 0, values.data());
}

}  // namespace clfilter::detail
