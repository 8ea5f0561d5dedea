#include "context/transfer.hpp"

#include "platform/memory.hpp"

#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// Calls `run(row, offset in the row, offset from `begin`, bytes)` for the samples among the bytes
/// [begin, end) of a plane.
template <class Run>
void for_each_run(const Plane& plane, std::size_t begin, std::size_t end, Run&& run) {
  for (std::size_t y = begin / plane.pitch; y * plane.pitch < end; ++y) {
    const std::size_t row = y * plane.pitch;
    const std::size_t first = std::max(begin, row);
    const std::size_t last = std::min(end, row + plane.shape.row_bytes());
    if (first < last) run(y, first - row, first - begin, last - first);
  }
}

}  // namespace

Plane upload(Session& session, ConstView image) {
  Plane plane = session.allocate(image.shape());
  upload(session, image, plane);
  return plane;
}

void upload(Session& session, ConstView image, const Plane& plane) {
  const std::size_t size = plane.pitch * plane.shape.height;
  std::byte* staging = session.queue().staging();
  for (std::size_t begin = 0; begin < size; begin += Queue::staging_bytes) {
    const std::size_t end = std::min(size, begin + Queue::staging_bytes);
    for_each_run(plane, begin, end, [&](std::size_t y, std::size_t x, std::size_t at, std::size_t bytes) {
      std::memcpy(staging + at, image.row(y) + x, bytes);
    });
    session.queue().write(*plane.buffer, begin, {staging, end - begin});
  }
}

void download(Session& session, const Plane& plane, View out) {
  const std::size_t size = extent(plane.shape, plane.pitch);
  if (session.traits().shares_memory && plane.pitch == plane.shape.row_bytes() &&
      out.stride() == static_cast<Index>(plane.pitch)) {
    session.queue().read(*plane.buffer, plane.start, {out.row(0), size});
    return;
  }
  std::byte* staging = session.queue().staging();
  for (std::size_t begin = 0; begin < size; begin += Queue::staging_bytes) {
    const std::size_t end = std::min(size, begin + Queue::staging_bytes);
    session.queue().read(*plane.buffer, plane.start + begin, {staging, end - begin});
    for_each_run(plane, begin, end, [&](std::size_t y, std::size_t x, std::size_t at, std::size_t bytes) {
      copy_past_caches(out.row(y) + x, staging + at, bytes);
    });
  }
}

std::optional<Plane> share(Session& session, ConstView image, bool writable) {
  if (!session.traits().shares_memory || !(session.uses_vectors() || session.on_reference()))
    return std::nullopt;
  const Shape& shape = image.shape();
  const Index pitch = shape.height == 1 ? static_cast<Index>(shape.row_bytes()) : image.stride();
  // The gaps between rows would count as device memory, so a view that is mostly gaps is copied.
  if (pitch < 0 || static_cast<std::size_t>(pitch) > shape.row_bytes() + shape.row_bytes() / 8 + 64)
    return std::nullopt;
  auto wrapped =
      session.engine().memory.wrap(const_cast<std::byte*>(image.row(0)), extent(shape, pitch), writable);
  if (!wrapped) return std::nullopt;
  session.hold(std::move(wrapped->claim));
  return Plane{.buffer = std::move(wrapped->buffer),
               .shape = shape,
               .pitch = static_cast<std::size_t>(pitch),
               .start = wrapped->start};
}

void publish(Session& session, const Plane& shared) {
  session.queue().publish(*shared.buffer, extent(shared.shape, shared.pitch));
}

Plane bring(Session& session, ConstView image) {
  std::optional<Plane> shared = share(session, image, false);
  return shared ? std::move(*shared) : upload(session, image);
}

}  // namespace clfilter::detail
