#pragma once

#include <clfilter/image.hpp>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// An image in a buffer.
struct Plane {
  std::shared_ptr<Buffer> buffer{};
  Shape shape{};
  std::size_t pitch = 0;  ///< bytes from a row to the next
  std::size_t start = 0;  ///< bytes before the first sample
  /// The bytes from the end of a row up to the pitch are this plane's to overwrite.
  bool padded = false;
  /// Its alignment is not to be relied on.
  bool unaligned = false;

  /// Whether schedules may move its rows 16 bytes at a time.
  bool aligned() const {
    return !unaligned && start % 16 == 0 && pitch % 16 == 0 && (padded || shape.row_bytes() % 16 == 0);
  }

  /// Whether both are whole buffers of the library's, with one layout.
  bool is_like(const Plane& other) const {
    return padded && other.padded && start == 0 && other.start == 0 && shape == other.shape &&
           pitch == other.pitch;
  }

  Plane crop(const Rect& area) const {
    Plane part = *this;
    part.shape.width = area.width;
    part.shape.height = area.height;
    part.start += area.y * pitch + area.x * shape.pixel_bytes();
    part.padded = padded && area.x + area.width == shape.width;
    return part;
  }

  Plane loose() const {
    Plane same = *this;
    same.unaligned = true;
    return same;
  }
};

/// The pitch of the planes that the library allocates.
std::size_t padded_pitch(const Shape& shape);

}  // namespace clfilter::detail
