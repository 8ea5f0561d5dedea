#include "context/launch_cache.hpp"

namespace clfilter::detail {
namespace {

Plane without_buffer(Plane plane) {
  plane.buffer.reset();
  return plane;
}

bool are_laid_out_alike(const Plane& a, const Plane& b) {
  const auto layout_of = [](const Plane& plane) {
    return std::tie(plane.shape, plane.pitch, plane.slice_pitch, plane.frame_pitch, plane.start, plane.padded,
                    plane.unaligned);
  };
  return layout_of(a) == layout_of(b);
}

std::array<const Buffer*, 2> buffers_of(const RunEnds& ends) {
  return {ends.in.buffer.get(), ends.out.buffer.get()};
}

}  // namespace

void LaunchCache::keep(const RunEnds& ends, Launch launch) {
  if (!launch.arguments.takes_only(buffers_of(ends))) return;
  const std::scoped_lock lock(mutex_);
  entries_.push_front(
      {ends.plan, without_buffer(ends.in), without_buffer(ends.out), buffers_of(ends), std::move(launch)});
  if (entries_.size() > most_kept) entries_.pop_back();
}

std::optional<Launch> LaunchCache::find(const RunEnds& ends) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.plan.lock() == ends.plan && are_laid_out_alike(entry.in, ends.in) &&
           are_laid_out_alike(entry.out, ends.out);
  });
  if (found == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found);
  Launch launch = found->launch;
  launch.arguments.replace(found->buffers, buffers_of(ends));
  return launch;
}

void LaunchCache::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

}  // namespace clfilter::detail
