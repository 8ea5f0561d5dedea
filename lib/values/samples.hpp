// Host helpers for samples of any type.
#pragma once

#include <clfilter/border.hpp>
#include <clfilter/image.hpp>
#include <clfilter/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "values/loops/loops.hpp"
#include "values/sample_types.hpp"
#include "values/windows.hpp"

namespace clfilter::detail {

/// A position that may lie before the image.
using Index = std::ptrdiff_t;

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

/// The shape of a part of an image.
inline Shape with_size(const Shape& shape, const Rect& area) {
  Shape part = with_size(shape, area.width, area.height);
  part.depth = area.depth != 0 ? area.depth : shape.depth - area.z;
  part.frames = area.frames != 0 ? area.frames : shape.frames - area.frame;
  part.has_z = shape.is_volume();
  return part;
}

/// Whether two images have the same samples, whatever their types.
inline bool has_same_size(const Shape& a, const Shape& b) {
  return a.width == b.width && a.height == b.height && a.depth == b.depth && a.frames == b.frames &&
         a.channels == b.channels;
}

/// Programs take up to 4 channels. Where there are more, filters get each channel as a frame of its own.
inline int channels_at_once(const Shape& shape) { return shape.channels > 4 ? 1 : shape.channels; }

/// The frames that each pixel then lies in.
inline int frames_a_pixel(const Shape& shape) { return shape.channels / channels_at_once(shape); }

/// The rows of all slices.
inline std::size_t all_rows(const Shape& shape) { return shape.height * shape.slices(); }

/// Where a row starts, counting on through slices and frames.
inline Index offset_of_row(const Shape& shape, const Strides& strides, std::size_t row) {
  if (row < shape.height) return static_cast<Index>(row) * strides.row;
  const std::size_t slice = row / shape.height;
  return static_cast<Index>(row % shape.height) * strides.row +
         static_cast<Index>(slice % shape.depth) * strides.slice +
         static_cast<Index>(slice / shape.depth) * strides.frame;
}

template <class Byte>
Byte* any_row(const BasicView<Byte>& view, std::size_t row) {
  return view.row(0) + offset_of_row(view.shape(), view.strides(), row);
}

/// The first sample of a part's row `y`. Unlike crop(), it checks nothing.
template <class Byte>
Byte* start_of(const BasicView<Byte>& view, const Rect& part, std::size_t y = 0) {
  const Strides& strides = view.strides();
  return view.row(part.y + y) + static_cast<Index>(part.z) * strides.slice +
         static_cast<Index>(part.frame) * strides.frame + part.x * view.shape().pixel_bytes();
}

/// With the rows of all slices `stride` apart.
inline Strides even_strides(const Shape& shape, Index stride) {
  const Index slice = stride * static_cast<Index>(shape.height);
  return {stride, slice, slice * static_cast<Index>(shape.depth)};
}

/// Row `y` of the first slice.
template <class Real>
void read_row(ConstView image, std::size_t y, Real* values) {
  real_loops<Real>().read(image.shape().type, image.row(y), values, image.shape().row_samples());
}

template <class Real>
void write_row(View image, std::size_t y, const Real* values) {
  real_loops<Real>().write(image.shape().type, values, image.row(y), image.shape().row_samples());
}

/// The most pixels that host code takes at a time, so that they stay in cache.
constexpr std::size_t piece_pixels = 1024;

/// Calls `body(piece, fraction done)` for pieces of one row: down one column of pieces after another, slice
/// by slice.
template <class Body>
void for_each_piece(const Shape& shape, Body&& body) {
  const auto total = static_cast<double>(shape.width * all_rows(shape));
  std::size_t done = 0;
  for (std::size_t slice = 0; slice < shape.slices(); ++slice) {
    for (std::size_t x = 0; x < shape.width; x += piece_pixels) {
      const std::size_t width = std::min(piece_pixels, shape.width - x);
      for (std::size_t y = 0; y < shape.height; ++y)
        body(Rect{x, y, width, 1, slice % shape.depth, 1, slice / shape.depth, 1},
             static_cast<double>(done += width) / total);
    }
  }
}

/// The position in [0, n) that `i` stands for under a border, or -1 for the border's constant.
Index remap(Index i, Index n, Border::Mode mode);

/// `value`, or an InvalidArgument that names `what` if it is not finite in `real`.
double require_finite(double value, std::string_view what, SampleType real = SampleType::f64);
void require_valid(const Shape& shape);
void require_inside(const Rect& area, const Shape& shape);

void copy_pixels(ConstView from, View to);
/// Sets the last channel of a flat u8 or u16 image to its full scale.
void make_opaque(View image);
/// The bytes from the first sample to the last, in the order of memory.
std::size_t extent(const Shape& shape, const Strides& strides);
bool may_overlap(ConstView a, ConstView b);

/// The channels beside alpha.
inline int colours_of(const Shape& shape) { return shape.channels - (shape.alpha ? 1 : 0); }

}  // namespace clfilter::detail
