#include "values/missing.hpp"

#include <clfilter/error.hpp>

#include <span>

namespace clfilter {
namespace detail {
namespace {

/// The samples that a no-data value stands for. None if it is NaN.
struct MarkedRange {
  MarkedRange(SampleType type, double value) {
    // A tag for doubles is often left on a map that was converted to floats.
    constexpr double largest = std::numeric_limits<float>::max();
    const bool is_beyond = type == SampleType::f32 && std::isfinite(value) && std::abs(value) > largest;
    const double marker = marker_in(type, is_beyond ? std::copysign(largest, value) : value);
    // GDAL allows floats a few units in the last place. A value near the end of their range is often written
    // with few digits, and nothing real lies near it.
    const double share = is_integer(type) || std::isinf(marker) ? 0
                         : std::abs(marker) > 1e30              ? 0.01
                                                                : 0x1p-21;
    std::tie(low, high) = std::minmax({marker * (1 - share), marker * (1 + share)});
    if (is_beyond) (value < 0 ? low : high) = value * INFINITY;
  }

  bool holds(double sample) const { return sample >= low && sample <= high; }

  double low, high;
};

template <class Real>
void mark_pixels(std::span<Real> row, std::size_t channels, std::size_t colours,
                 std::span<const MarkedRange> values) {
  for (; !row.empty(); row = row.subspan(channels)) {
    const auto is_marked = [](Real sample, const MarkedRange& range) { return range.holds(sample); };
    if (std::ranges::equal(row.first(values.size()), values, is_marked))
      std::ranges::fill(row.first(colours), NAN);
  }
}

/// `y` counts the rows of the whole image.
template <class Real>
void mark_masked(std::span<Real> row, const Shape& shape, const MissingMask& mask, std::size_t y) {
  const std::size_t channels = shape.channels;
  for (std::size_t c = 0; c < channels - (shape.alpha ? 1 : 0); ++c) {
    for (std::size_t x = 0; x < shape.width; ++x) {
      if (mask.missing[(y * shape.width + x) * mask.channels + c % mask.channels])
        row[x * channels + c] = NAN;
    }
  }
}

template <class Real>
void mark_rows(ConstView rows, const Metadata& metadata, std::size_t first_row, View floats) {
  const Shape& shape = rows.shape();
  const std::size_t channels = shape.channels;
  const std::size_t colours = colours_of(shape);
  std::vector<MarkedRange> values;
  for (std::size_t c = 0; c < colours; ++c) {
    const double own = c < metadata.nodata_of_channels.size() ? metadata.nodata_of_channels[c]
                                                              : metadata.nodata.value_or(NAN);
    values.emplace_back(shape.type, metadata.nodata_pixel.empty() ? own : NAN);
  }
  std::vector<MarkedRange> pixel;
  for (const double each : metadata.nodata_pixel) pixel.emplace_back(shape.type, each);
  const MissingMask* mask = metadata.mask.get();
  if (pixel.size() > channels ||
      (mask != nullptr &&
       (mask->channels > shape.channels ||
        mask->missing.size() < (first_row + all_rows(shape)) * shape.width * mask->channels)))
    throw InvalidArgument("the metadata marks the missing samples of an image of another size");

  for (std::size_t y = 0; y < all_rows(shape); ++y) {
    const std::span row(reinterpret_cast<Real*>(any_row(floats, y)), shape.row_samples());
    read_row(ConstView(any_row(rows, y), {shape.width, 1, shape.channels, shape.type}), 0, row.data());
    if (!pixel.empty()) mark_pixels<Real>(row, channels, colours, pixel);
    for (std::size_t c = 0; c < colours; ++c) {
      for (std::size_t k = c; k < row.size(); k += channels) row[k] = values[c].holds(row[k]) ? NAN : row[k];
    }
    if (mask != nullptr) mark_masked(row, shape, *mask, first_row + y);
  }
}

}  // namespace

void mark_missing(ConstView rows, const Metadata& metadata, std::size_t first_row, View floats) {
  visit_real(floats.shape().type,
             [&]<class Real>(Real) { mark_rows<Real>(rows, metadata, first_row, floats); });
}

double nearest_in(SampleType type, double value) {
  return visit_type(type,
                    [&]<class Sample>(Sample) { return static_cast<double>(to_sample<Sample>(value)); });
}

double marker_in(SampleType type, double value) {
  const double held = nearest_in(type, value);
  return (is_integer(type) ? held == value : std::isinf(held) == std::isinf(value)) ? held : NAN;
}

BesideMarker::BesideMarker(SampleType type, double marker) : below(marker - 1), above(marker + 1) {
  if (is_integer(type)) {
    if (marker == lowest_of(type)) below = -INFINITY;
    if (marker == full_scale(type)) above = INFINITY;
    return;
  }
  const bool is_half = type == SampleType::f16;
  const double largest = is_half                    ? 65504
                         : type == SampleType::bf16 ? 0x1.fep127
                         : type == SampleType::f32  ? std::numeric_limits<float>::max()
                                                    : std::numeric_limits<double>::max();
  if (std::isinf(marker)) {
    std::tie(below, above) = std::minmax({marker, std::copysign(largest, marker)});
    return;
  }
  // Twice as far as a MarkedRange reaches, and never a subnormal number.
  const double share = is_half                    ? 0x1p-9
                       : std::abs(marker) > 1e30  ? 0.02
                       : type == SampleType::bf16 ? 0x1p-6
                                                  : 0x1p-20;
  const double step = std::max(std::abs(marker) * share, is_half ? 0x1p-14 : 0x1p-125);
  below = nearest_in(type, marker - step);
  above = nearest_in(type, marker + step);
}

}  // namespace detail

bool marks_missing(const Metadata& metadata, SampleType type) {
  using namespace detail;
  if (metadata.mask || !metadata.nodata_pixel.empty() || !metadata.nodata_of_channels.empty()) return true;
  return metadata.nodata && (!is_integer(type) || !std::isnan(marker_in(type, *metadata.nodata)));
}

void clear_missing(Metadata& metadata) {
  metadata.nodata.reset();
  metadata.nodata_pixel.clear();
  metadata.nodata_of_channels.clear();
  metadata.mask.reset();
}

Image with_missing_as_nan(ConstView rows, const Metadata& metadata, std::size_t first_row) {
  Image floats(detail::with_type(rows.shape(), detail::real_for(rows.shape().type)));
  detail::mark_missing(rows, metadata, first_row, floats);
  return floats;
}

}  // namespace clfilter
