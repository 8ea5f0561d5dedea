#include "context/transfer.hpp"

#include "platform/memory.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// Some bytes of a plane, which go through the staging memory together.
struct StagedPart {
  /// In the plane's buffer.
  std::size_t offset() const { return plane.start + begin; }

  /// Calls `run(row, offset in the row, offset in the part, bytes)` for its samples.
  template <class Run>
  void for_each_run(Run&& run) const {
    for (std::size_t row = first_row; row < all_rows(plane.shape); ++row) {
      const std::size_t start = offset_of_row(plane.shape, plane.strides(), row);
      if (start >= begin + size) return;
      const std::size_t first = std::max(begin, start);
      run(row, first - start, first - begin, std::min(begin + size, start + plane.shape.row_bytes()) - first);
    }
  }

  const Plane& plane;
  std::size_t first_row, begin, size;
};

std::vector<StagedPart> parts_of(const Plane& plane, std::size_t most_bytes) {
  const auto start_of_row = [&](std::size_t row) -> std::size_t {
    return offset_of_row(plane.shape, plane.strides(), row);
  };
  const std::size_t end = extent(plane.shape, plane.strides());
  std::vector<StagedPart> parts;
  for (std::size_t done = 0, row = 0; done < end;) {
    while (start_of_row(row) + plane.shape.row_bytes() <= done) ++row;
    const std::size_t begin = std::max(done, start_of_row(row));
    done = std::min(end, begin + most_bytes);
    parts.push_back({plane, row, begin, done - begin});
  }
  return parts;
}

/// Calls `move(part, staging memory for it, the queue's lock)` for all of a plane. One core copies far more
/// slowly than the bus, so several take parts side by side, and take turns at the queue.
template <class Move>
void through_staging(Session& session, const Plane& plane, Move&& move) {
  constexpr std::size_t most_workers = 8, least_part = std::size_t{1} << 20;
  constexpr std::size_t most_part = Queue::staging_bytes / most_workers;
  // A borrowed stream may be that of the calling thread alone.
  const bool is_alone = session.traits().shares_memory || session.traits().has_one_stream;
  const std::size_t workers = is_alone ? 1 : std::min(session.engine().threads, most_workers);
  const std::size_t bytes =
      std::clamp(round_up(plane.shape.bytes() / (2 * workers), least_part), least_part, most_part);
  const std::vector<StagedPart> parts = parts_of(plane, workers == 1 ? most_part : bytes);
  std::byte* staging = session.queue().staging();
  std::mutex turn;
  in_parallel(
      parts.size(),
      [&](std::size_t k, std::size_t worker) { move(parts[k], staging + worker * most_part, turn); },
      std::min(workers, divide_up(parts.size(), 2)));
}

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
  through_staging(session, plane, [&](const StagedPart& part, std::byte* staging, std::mutex& turn) {
    part.for_each_run([&](std::size_t row, std::size_t x, std::size_t at, std::size_t bytes) {
      std::memcpy(staging + at, any_row(image, row) + x, bytes);
    });
    const std::scoped_lock lock(turn);
    session.queue().write(*plane.buffer, part.offset(), {staging, part.size});
  });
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
  through_staging(session, plane, [&](const StagedPart& part, std::byte* staging, std::mutex& turn) {
    std::unique_lock lock(turn);
    session.queue().read(*plane.buffer, part.offset(), {staging, part.size});
    lock.unlock();
    part.for_each_run([&](std::size_t row, std::size_t x, std::size_t at, std::size_t bytes) {
      copy_past_caches(any_row(out, row) + x, staging + at, bytes);
    });
  });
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
