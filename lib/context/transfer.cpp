#include "context/transfer.hpp"

#include "platform/memory.hpp"

#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// Takes a plane's samples through the staging memory, a part of its bytes at a time.
class StagedParts {
 public:
  explicit StagedParts(const Plane& plane) : plane_(plane), size_(extent(plane.shape, plane.strides())) {}

  /// Moves on to the next part, if there is one.
  bool next() {
    if (row_ == all_rows(plane_.shape)) return false;
    begin_ = std::max(end_, row_start());
    end_ = std::min(size_, begin_ + Queue::staging_bytes);
    return true;
  }
  /// In the plane's buffer.
  std::size_t offset() const { return plane_.start + begin_; }
  std::size_t size() const { return end_ - begin_; }

  /// Calls `run(row, offset in the row, offset in the part, bytes)` for the part's samples. Once for each
  /// part.
  template <class Run>
  void for_each_run(Run&& run) {
    for (; row_ < all_rows(plane_.shape) && row_start() < end_; ++row_) {
      const std::size_t start = row_start();
      const std::size_t first = std::max(begin_, start);
      const std::size_t row_end = start + plane_.shape.row_bytes();
      run(row_, first - start, first - begin_, std::min(end_, row_end) - first);
      if (row_end > end_) return;
    }
  }

 private:
  std::size_t row_start() const { return offset_of_row(plane_.shape, plane_.strides(), row_); }

  const Plane& plane_;
  std::size_t size_;
  std::size_t row_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

/// The strides, with those of axes of one step as if there were no gaps. Nothing, unless each row lies after
/// the last.
std::optional<Strides> rising_strides(const Shape& shape, Strides strides) {
  auto spanned = static_cast<Index>(shape.row_bytes());
  for (const auto& [count, stride] : {std::pair(shape.height, &strides.row),
                                      {shape.depth, &strides.slice},
                                      {shape.frames, &strides.frame}}) {
    if (count == 1) *stride = spanned;
    if (*stride < spanned) return std::nullopt;
    spanned += *stride * static_cast<Index>(count - 1);
  }
  return strides;
}

/// Whether both are columns that can be copied as a row.
bool are_one_run(const Plane& plane, ConstView image) {
  return plane.shape.height > 1 && plane.is_gapless_column() && image.strides().row == plane.strides().row;
}

template <class AnyView>
AnyView row_of(AnyView column, const Plane& plane) {
  const Plane row = plane.as_row();
  return {column.row(0), row.shape,
          Strides{row.strides().row, column.strides().slice, column.strides().frame}};
}

}  // namespace

Plane upload(Session& session, ConstView image) {
  Plane plane = allocate_plane(session.engine(), image.shape(), &session.queue());
  upload(session, image, plane);
  return plane;
}

void upload(Session& session, ConstView image, const Plane& plane) {
  if (are_one_run(plane, image)) return upload(session, row_of<ConstView>(image, plane), plane.as_row());
  std::byte* staging = session.queue().staging();
  for (StagedParts parts(plane); parts.next();) {
    parts.for_each_run([&](std::size_t row, std::size_t x, std::size_t at, std::size_t bytes) {
      std::memcpy(staging + at, any_row(image, row) + x, bytes);
    });
    session.queue().write(*plane.buffer, parts.offset(), {staging, parts.size()});
  }
}

void download(Session& session, const Plane& plane, View out) {
  const std::size_t size = plane.shape.bytes();
  if (session.traits().shares_memory && extent(plane.shape, plane.strides()) == size &&
      rising_strides(out.shape(), out.strides()) && extent(out.shape(), out.strides()) == size) {
    session.queue().read(*plane.buffer, plane.start, {out.row(0), size});
    return;
  }
  if (are_one_run(plane, out)) return download(session, plane.as_row(), row_of<View>(out, plane));
  // A caller's plane may have its axes in any order, and the parts go through a buffer from front to back.
  const Shape& shape = plane.shape;
  if (shape.slices() > 1 && !rising_strides(shape, plane.strides())) {
    for (std::size_t frame = 0; frame < shape.frames; ++frame) {
      for (std::size_t z = 0; z < shape.depth; ++z) {
        const Rect slice{
            .width = shape.width, .height = shape.height, .z = z, .depth = 1, .frame = frame, .frames = 1};
        download(session, plane.crop(slice), out.crop(slice));
      }
    }
    return;
  }
  std::byte* staging = session.queue().staging();
  for (StagedParts parts(plane); parts.next();) {
    session.queue().read(*plane.buffer, parts.offset(), {staging, parts.size()});
    parts.for_each_run([&](std::size_t row, std::size_t x, std::size_t at, std::size_t bytes) {
      copy_past_caches(any_row(out, row) + x, staging + at, bytes);
    });
  }
}

std::optional<Plane> share(Session& session, ConstView image, bool writable) {
  const Shape& shape = image.shape();
  const std::optional<Strides> strides = rising_strides(shape, image.strides());
  // The gaps between rows would count as device memory, so a view that is mostly gaps is copied.
  if (!strides || extent(shape, *strides) > shape.bytes() + shape.bytes() / 8 + 64 * all_rows(shape))
    return std::nullopt;
  auto wrapped =
      session.engine().memory.wrap(const_cast<std::byte*>(image.row(0)), extent(shape, *strides), writable);
  if (!wrapped) return std::nullopt;
  session.hold(std::move(wrapped->claim));
  return Plane::in(std::move(wrapped->buffer), shape, *strides, wrapped->start);
}

void publish(Session& session, const Plane& shared) {
  session.queue().publish(*shared.buffer, extent(shared.shape, shared.strides()));
}

}  // namespace clfilter::detail
