// Images that pass by a few rows at a time, and need never be whole in memory. A volume passes by in whole
// slices, and a series in whole frames.
#pragma once

#include <clfilter/image.hpp>

namespace clfilter {

class RowSource {
 public:
  virtual ~RowSource() = default;

  virtual Shape shape() const = 0;
  /// Fills `rows` with the next rows of the image. Each row is asked for once, from the top down.
  virtual void read(View rows) = 0;
};

class RowSink {
 public:
  virtual ~RowSink() = default;

  /// Comes before any rows.
  virtual void begin(const Shape& shape) = 0;
  /// The next rows of the image, from the top down. They are valid only during the call.
  virtual void write(ConstView rows) = 0;
};

}  // namespace clfilter
