// Host helpers for samples of any type.
#pragma once

#include <clfilter/border.hpp>
#include <clfilter/image.hpp>
#include <clfilter/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace clfilter::detail {

/// A position that may lie before the image.
using Index = std::ptrdiff_t;

constexpr bool is_integer(SampleType type) { return type == SampleType::u8 || type == SampleType::u16; }

/// White, or opaque: 255, 65535, or 1 for floats.
constexpr double full_scale(SampleType type) {
  if (!is_integer(type)) return 1;
  return type == SampleType::u8 ? 255 : 65535;
}

constexpr std::size_t divide_up(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit; }
constexpr std::size_t round_up(std::size_t n, std::size_t unit) { return divide_up(n, unit) * unit; }

constexpr Shape with_type(Shape shape, SampleType type) {
  shape.type = type;
  return shape;
}

constexpr Shape with_size(Shape shape, std::size_t width, std::size_t height) {
  shape.width = width;
  shape.height = height;
  return shape;
}

/// Calls `body` with a zero of the type's C++ type.
template <class Body>
decltype(auto) visit_type(SampleType type, Body&& body) {
  if (type == SampleType::u8) return body(std::uint8_t{});
  if (type == SampleType::u16) return body(std::uint16_t{});
  if (type == SampleType::f32) return body(float{});
  return body(double{});
}

/// Likewise for the two types that arithmetic is done in.
template <class Body>
decltype(auto) visit_real(SampleType type, Body&& body) {
  if (type == SampleType::f64) return body(double{});
  return body(float{});
}

/// Integers round to nearest, ties to even, and saturate; NaN becomes 0.
template <class Sample, class Real>
Sample to_sample(Real value) {
  if constexpr (std::is_integral_v<Sample>) {
    constexpr Real top = std::numeric_limits<Sample>::max();
    return static_cast<Sample>(std::rint(value > 0 ? (value < top ? value : top) : Real{0}));
  } else {
    return static_cast<Sample>(value);
  }
}

template <class Real>
void read_row(ConstView image, std::size_t y, Real* values) {
  visit_type(image.shape().type, [&]<class Sample>(Sample) {
    const Sample* row = image.row<Sample>(y);
    for (std::size_t x = 0, n = image.shape().row_samples(); x < n; ++x)
      values[x] = static_cast<Real>(row[x]);
  });
}

template <class Real>
void write_row(View image, std::size_t y, const Real* values) {
  visit_type(image.shape().type, [&]<class Sample>(Sample) {
    auto* row = image.row<Sample>(y);
    for (std::size_t x = 0, n = image.shape().row_samples(); x < n; ++x)
      row[x] = to_sample<Sample>(values[x]);
  });
}

/// The most pixels that host code takes at a time, so that they stay in cache.
constexpr std::size_t piece_pixels = 1024;

/// Calls `body(piece, share done)` for pieces of one row, down one column of pieces after another.
template <class Body>
void for_each_piece(const Shape& shape, Body&& body) {
  const auto total = static_cast<double>(shape.width * shape.height);
  for (std::size_t x = 0; x < shape.width; x += piece_pixels) {
    const std::size_t width = std::min(piece_pixels, shape.width - x);
    for (std::size_t y = 0; y < shape.height; ++y) {
      body(Rect{x, y, width, 1}, static_cast<double>(x * shape.height + (y + 1) * width) / total);
    }
  }
}

/// The position in [0, n) that `i` stands for under a border, or -1 for the border's constant.
Index remap(Index i, Index n, Border::Mode mode);

/// `value`, or an InvalidArgument that names `what` if it is not finite in `real`.
double require_finite(double value, std::string_view what, SampleType real = SampleType::f64);
void require_valid(const Shape& shape);
void require_valid(Window window);
void require_inside(Anchor anchor, Window window);
void require_inside(const Rect& area, const Shape& shape);

/// Null, or memory for std::free(). It is page-aligned, so that CPU drivers use it in place. A large block
/// asks for huge pages, because faulting in small ones takes longer than most filters.
void* allocate_pages(std::size_t bytes);

void copy_pixels(ConstView from, View to);
/// Sets the last channel of an integer image to its full scale.
void make_opaque(View image);
/// The bytes from the first sample to the last, in the order of memory.
std::size_t extent(const Shape& shape, std::size_t stride);
bool may_overlap(ConstView a, ConstView b);

}  // namespace clfilter::detail
