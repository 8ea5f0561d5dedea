// For runs in which an image passes by, or waits, a strip at a time.
#pragma once

#include <clfilter/rows.hpp>

#include "execute/inputs.hpp"
#include "values/waiting_image.hpp"

namespace clfilter::detail {

/// The axis along which an image passes by: its slowest. So a volume comes in whole slices.
inline std::size_t streamed_axis(const Shape& shape) {
  return shape.frames > 1 ? 3 : shape.depth > 1 ? 2 : 1;
}

/// All of an image, but along one axis only an interval.
Region strip_of(const Shape& shape, std::size_t axis, const Region::Interval& interval);
/// The strips of an image, of `each` along the axis.
std::vector<Region> strips_of(const Shape& shape, std::size_t axis, std::size_t each);

/// A buffer that is used for one strip after another.
class StripBuffer {
 public:
  View holding(const Shape& shape) {
    if (!image_ || image_->shape().bytes() < shape.bytes()) image_.emplace(shape);
    return {image_->row(0), shape};
  }

 private:
  std::optional<Image> image_;
};

/// The rows of a source that a strip of the output needs. It only moves on.
class RowWindow {
 public:
  explicit RowWindow(RowSource& source)
      : source_(source), shape_(source.shape()), axis_(streamed_axis(shape_)) {}

  InputImage holding(const Region& region);
  /// Reads what no strip has needed, so that damage there shows too.
  void read_rest();

 private:
  Region strip(Index begin, Index end) const {
    return strip_of(shape_, axis_, {begin, static_cast<std::size_t>(end - begin)});
  }
  void move_to(Index begin, Index end);

  RowSource& source_;
  Shape shape_;
  std::size_t axis_;
  std::optional<Image> rows_;  ///< It may have room for more.
  Region::Interval held_{0, 0};
};

/// Calls a function with the rows that it hands on.
class WatchedSource final : public RowSource {
 public:
  WatchedSource(RowSource& inner, std::function<void(ConstView)> see) : inner_(inner), see_(std::move(see)) {}

  Shape shape() const override { return inner_.shape(); }
  void read(View rows) override {
    inner_.read(rows);
    if (see_) see_(rows);
  }

 private:
  RowSource& inner_;
  std::function<void(ConstView)> see_;
};

class WatchedSink final : public RowSink {
 public:
  WatchedSink(RowSink& inner, std::function<void(ConstView)> see) : inner_(inner), see_(std::move(see)) {}

  void begin(const Shape& shape) override { inner_.begin(shape); }
  void write(ConstView rows) override {
    if (see_) see_(rows);
    inner_.write(rows);
  }

 private:
  RowSink& inner_;
  std::function<void(ConstView)> see_;
};

}  // namespace clfilter::detail
