#include "execute/device_window.hpp"

#include <clfilter/error.hpp>

#include "context/transfer.hpp"
#include "graph/region.hpp"

namespace clfilter::detail {

std::optional<DeviceWindow> DeviceWindow::within(std::size_t room, Engine& engine, RowSource& source,
                                                 const std::vector<Region>& needed) {
  const Shape shape = source.shape();
  const std::size_t axis = streamed_axis(shape);
  std::vector<Region::Interval> intervals;
  Region::Interval last{0, 0};
  std::size_t largest = 0;
  for (const Region& region : needed) {
    const Region::Interval& next = intervals.emplace_back(region.axes[axis]);
    if (next.begin < last.begin || next.begin > last.end() || next.end() < last.end()) return std::nullopt;
    largest = std::max(largest, next.size);
    last = next;
  }
  if (last.end() != Region::whole(shape).axes[axis].end()) return std::nullopt;

  // With room for two strips, a halo that moves back to the start does not overlap itself.
  const Shape size = with_size(shape, strip_of(shape, axis, {0, 2 * largest}));
  const std::size_t bytes = image_pitch(size) * all_rows(size);
  if (bytes > std::min<std::size_t>(room, engine.backend->info().max_allocation)) return std::nullopt;
  try {
    Session session(engine);
    Plane plane = allocate_plane(engine, size, &session.queue());
    // Some drivers take the memory only now. After the first row is read, it is too late to do without it.
    session.queue().write(*plane.buffer, 0, std::array<std::byte, 1>{});
    return DeviceWindow(engine, source, std::move(intervals), std::move(plane));
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }
}

DeviceWindow::DeviceWindow(Engine& engine, RowSource& source, std::vector<Region::Interval> needed,
                           Plane plane)
    : engine_(engine),
      source_(source),
      shape_(source.shape()),
      needed_(std::move(needed)),
      plane_(std::move(plane)) {}

Region DeviceWindow::strip_between(Index begin, Index end) const {
  return strip_of(shape_, streamed_axis(shape_), {begin, static_cast<std::size_t>(end - begin)});
}

Plane DeviceWindow::part_between(Index begin, Index end) const {
  return plane_.crop(rect_within(strip_between(first_, end), strip_between(begin, end)));
}

void DeviceWindow::read(std::size_t strip) {
  const Index begin = std::exchange(read_, needed_[strip].end());
  if (begin < read_)
    source_.read(buffers_[strip % 2].holding(with_size(shape_, strip_between(begin, read_))));
}

InputImage DeviceWindow::holding(std::size_t strip) {
  const Region::Interval& rows = needed_[strip];
  const Index capacity = Region::whole(plane_.shape).axes[streamed_axis(shape_)].end();
  Session session(engine_);
  if (rows.end() - first_ > capacity) {
    const Plane halo = part_between(rows.begin, uploaded_);
    if (rows.begin < uploaded_)
      session.queue().copy(*plane_.buffer, halo.start, *plane_.buffer, 0, halo.pitch * all_rows(halo.shape));
    first_ = rows.begin;
  }
  if (uploaded_ < rows.end()) {
    const Plane fresh = part_between(std::exchange(uploaded_, rows.end()), rows.end());
    upload(session, buffers_[strip % 2].holding(fresh.shape), fresh);
  }
  session.queue().finish();
  return {part_between(rows.begin, rows.end()), strip_between(rows.begin, rows.end()), shape_};
}

}  // namespace clfilter::detail
