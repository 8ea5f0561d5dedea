#pragma once

#include <clfilter/image.hpp>

#include "backends/backend.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

/// From this many pixels on, an image of a single row or column is planned and stored as a line.
constexpr std::size_t long_line = 4096;

inline bool is_long_row(const Shape& shape) { return shape.height == 1 && shape.width >= long_line; }
inline bool is_long_column(const Shape& shape) { return shape.width == 1 && shape.height >= long_line; }

/// An image in a buffer, with all its slices and frames.
struct Plane {
  /// `strides` are not negative.
  static Plane in(std::shared_ptr<Buffer> buffer, const Shape& shape, const Strides& strides,
                  std::size_t start = 0) {
    const auto bytes = [](Index stride) { return static_cast<std::size_t>(stride); };
    return {std::move(buffer), shape, bytes(strides.row), bytes(strides.slice), bytes(strides.frame), start};
  }

  /// All of a buffer of `pitch` bytes for each row, which the library has allocated.
  static Plane filling(std::shared_ptr<Buffer> buffer, const Shape& shape, std::size_t pitch) {
    Plane plane = in(std::move(buffer), shape, even_strides(shape, static_cast<Index>(pitch)));
    plane.padded = true;
    return plane;
  }

  std::shared_ptr<Buffer> buffer{};
  Shape shape{};
  std::size_t pitch = 0;  ///< bytes from a row to the next
  std::size_t slice_pitch = 0;
  std::size_t frame_pitch = 0;
  std::size_t start = 0;  ///< bytes before the first sample
  /// The bytes from the end of a row up to the pitch are this plane's to overwrite.
  bool padded = false;
  /// Its alignment is not to be relied on.
  bool unaligned = false;

  /// Whether schedules may move its rows 16 bytes at a time.
  bool aligned() const {
    return !unaligned && (start | pitch | slice_pitch | frame_pitch) % 16 == 0 &&
           (padded || shape.row_bytes() % 16 == 0);
  }

  Strides strides() const {
    return {static_cast<Index>(pitch), static_cast<Index>(slice_pitch), static_cast<Index>(frame_pitch)};
  }

  /// Whether both are whole buffers of the library's, with one layout.
  bool is_like(const Plane& other) const {
    return padded && other.padded && start == 0 && other.start == 0 && shape == other.shape &&
           pitch == other.pitch;
  }

  Plane crop(const Rect& area) const {
    Plane part = *this;
    part.shape = with_size(shape, area);
    part.start +=
        area.frame * frame_pitch + area.z * slice_pitch + area.y * pitch + area.x * shape.pixel_bytes();
    part.padded = padded && area.x + area.width == shape.width;
    return part;
  }

  /// The same samples with Y and Z in each other's place, so that work down the columns goes along Z.
  Plane with_z_down() const {
    Plane turned = *this;
    std::swap(turned.shape.height, turned.shape.depth);
    std::swap(turned.pitch, turned.slice_pitch);
    return turned;
  }

  bool is_gapless_column() const { return shape.width == 1 && pitch == shape.pixel_bytes(); }

  /// The same samples, for a gapless column.
  Plane as_row() const {
    Plane row = *this;
    std::swap(row.shape.width, row.shape.height);
    row.pitch = round_up(row.shape.row_bytes(), 16);
    row.padded = false;
    return row;
  }

  Plane loose() const {
    Plane same = *this;
    same.unaligned = true;
    return same;
  }
};

/// The pitch of the planes that the library allocates.
inline std::size_t padded_pitch(const Shape& shape) {
  return round_up(shape.row_bytes(), shape.row_bytes() > 1024 ? 128 : 16);
}

/// Likewise for the input or the result of a filter, which need not be aligned: a long column gets no gaps.
inline std::size_t image_pitch(const Shape& shape) {
  return is_long_column(shape) ? shape.row_bytes() : padded_pitch(shape);
}

}  // namespace clfilter::detail
