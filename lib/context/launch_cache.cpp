#include "context/launch_cache.hpp"

namespace clfilter::detail {
namespace {

bool are_laid_out_alike(const Plane& a, const Plane& b) {
  const auto layout_of = [](const Plane& plane) {
    return std::tie(plane.shape, plane.pitch, plane.slice_pitch, plane.frame_pitch, plane.start, plane.padded,
                    plane.unaligned);
  };
  return layout_of(a) == layout_of(b);
}

}  // namespace

bool LoweredRun::is_worth_keeping(const Traits& traits) const {
  double work = 0;
  for (const Command& each : list) {
    // The next call finds the table, and so has another list.
    if (std::holds_alternative<command::KeepTable>(each)) return false;
    if (const auto* launch = std::get_if<command::Launch>(&each))
      work += launch->grid.work * static_cast<double>(launch->grid.depth * launch->grid.frames);
  }
  return work < traits.launch_work / 2;
}

void LaunchCache::keep(RunEnds ends, LoweredRun run) {
  std::vector<Binding> bindings;
  for (std::size_t k = 0; k < run.list.size(); ++k) {
    auto* bind = std::get_if<command::Bind>(&run.list[k]);
    if (bind == nullptr) continue;
    const std::shared_ptr<Buffer> buffer = std::move(bind->buffer);
    const auto place = std::ranges::find(ends.planes, buffer, &Plane::buffer) - ends.planes.begin();
    bindings.push_back(bind->is_table ? Binding{k, std::nullopt, buffer}
                                      : Binding{k, static_cast<std::size_t>(place), {}});
  }
  for (Plane& plane : ends.planes) plane.buffer.reset();
  const std::scoped_lock lock(mutex_);
  entries_.push_front({ends.plan, std::move(ends.planes), std::move(bindings), std::move(run)});
  if (entries_.size() > most_kept) entries_.pop_back();
}

std::optional<LoweredRun> LaunchCache::find(const RunEnds& ends) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.plan.lock() == ends.plan &&
           std::ranges::equal(entry.planes, ends.planes, are_laid_out_alike);
  });
  if (found == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found);
  LoweredRun run = found->run;
  for (const auto& [place, plane, table] : found->bindings) {
    std::shared_ptr<Buffer>& buffer = std::get<command::Bind>(run.list[place]).buffer;
    buffer = plane ? ends.planes.at(*plane).buffer : table.lock();
    if (buffer) continue;
    entries_.erase(found);  // The context has dropped a table.
    return std::nullopt;
  }
  return run;
}

void LaunchCache::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

}  // namespace clfilter::detail
