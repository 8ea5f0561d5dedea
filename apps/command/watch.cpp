#include "command/watch.hpp"

#include <cmath>

#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// Maps often mark their gaps with this, and lose the tag that says so.
constexpr double usual_nodata = -9999;

template <class Body>
void for_each_row(ConstView rows, Body&& body) {
  const Shape& shape = rows.shape();
  for (std::size_t slice = 0; slice < shape.slices(); ++slice) {
    const ConstView flat = rows.slice(slice % shape.depth, slice / shape.depth);
    for (std::size_t y = 0; y < shape.height; ++y) body(flat.row(y));
  }
}

/// Calls `body` with the colours of about 16 pixels of each row.
template <class Body>
void for_some_samples(ConstView rows, Body&& body) {
  const Shape& shape = rows.shape();
  const std::size_t step = shape.width / 16 + 1;
  std::size_t count = 0;
  for_each_row(rows, [&](const std::byte* row) {
    for (std::size_t x = count++ % step; x < shape.width; x += step) {
      for (int c = 0; c < shape.channels - (shape.alpha ? 1 : 0); ++c)
        body(sample_at(row, shape.type, x * shape.channels + c));
    }
  });
}

/// By the bits, which is fast for every width of float.
template <class Bits>
bool holds_nan(const std::byte* row, std::size_t count, Bits infinity) {
  Bits largest = 0;
  for (const Bits bits : std::span(reinterpret_cast<const Bits*>(row), count))
    largest = std::max<Bits>(largest, bits & Bits(~Bits{0}) >> 1);
  return largest > infinity;
}

}  // namespace

void SampleWatch::see_input(ConstView rows) {
  in_ = rows.shape().type;
  for_some_samples(rows, [&](double value) {
    const double nodata = concerns_.nodata.value_or(NAN);
    if (concerns_.of_nan && value == usual_nodata) has_usual_nodata_ = true;
    // Floats near the end of their range are no real samples.
    if (value == nodata || std::abs(value) > 1e30) return;
    has_signal_ = has_signal_ || std::abs(value) > 0;
    below_zero_ += value < 0 ? 1 : 0;
    ++seen_in_;
  });
  if (sample_traits(in_).is_integer || !concerns_.of_nan) return;
  const std::size_t count = rows.shape().row_samples();
  for_each_row(rows, [&](const std::byte* row) {
    has_nan_ =
        has_nan_ || (in_ == SampleType::f16   ? holds_nan<std::uint16_t>(row, count, 0x7c00)
                     : in_ == SampleType::f32 ? holds_nan<std::uint32_t>(row, count, 0x7f800000)
                                              : holds_nan<std::uint64_t>(row, count, 0x7ff0000000000000));
  });
}

void SampleWatch::see_output(ConstView rows) {
  out_ = rows.shape().type;

  const double white = sample_traits(out_).full_scale;
  // Sixteen bits often hold counts, which are dark and still meant.
  const double dim = out_ == SampleType::u8 ? 16 : 255;
  for_some_samples(rows, [&](double value) {
    gives_signal_ = gives_signal_ || std::abs(value) > 0;
    dim_ += value <= dim ? 1 : 0;
    clipped_ += value == white ? 1 : 0;
    ++seen_;
  });
}

std::vector<std::string> SampleWatch::warnings() const {
  std::vector<std::string> all;
  if (has_nan_)
    all.emplace_back(
        "the input holds NaN, which spreads to the results around it; if it marks missing samples, give "
        "--nodata nan");
  if (has_usual_nodata_)
    all.push_back(words("the input holds ", usual_nodata,
                        ", which is taken as a number; if it marks missing samples, give --nodata ",
                        usual_nodata));
  if (concerns_.of_decibels && 2 * below_zero_ > seen_in_)
    all.emplace_back(
        "most samples are negative, which powers cannot be; for radar in decibels, give --domain db after "
        "the filter");
  if (concerns_.of_nothing && has_signal_ && !gives_signal_) {
    all.emplace_back(
        "the program's result seems to be 0 or NaN everywhere; a tap outside its window is NaN, which in "
        "integers is 0");
  } else if (const auto warning = warning_of_range()) {
    all.push_back(*warning);
  }
  return all;
}

std::optional<std::string> SampleWatch::warning_of_range() const {
  if (!concerns_.of_range || seen_ == 0 || in_ == out_ || in_ == SampleType::u8 ||
      (out_ != SampleType::u8 && out_ != SampleType::u16))
    return {};
  const bool is_black = has_signal_ && seen_ - dim_ <= seen_ / 1000;  // Hardly any sample is bright.
  const bool is_clipped = (in_ != SampleType::u16 && 2 * clipped_ > seen_) || 2 * below_zero_ > seen_in_;
  if (!is_black && !is_clipped) return {};
  return words("as ", to_string(out_), " the picture is ", is_black ? "nearly black" : "mostly clipped",
               "; --rescale auto or --rescale LO,HI maps its values to that type's range");
}

}  // namespace clfilter::apps
