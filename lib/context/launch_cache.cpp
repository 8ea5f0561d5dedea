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

void LaunchCache::keep(const RunEnds& ends, LoweredRun run) {
  std::vector<Binding> bindings;
  for (std::size_t k = 0; k < run.list.size(); ++k) {
    auto* bind = std::get_if<command::Bind>(&run.list[k]);
    if (bind == nullptr) continue;
    const std::shared_ptr<Buffer> buffer = std::move(bind->buffer);
    const Binding::Kind end = buffer == ends.in.buffer ? Binding::input : Binding::output;
    bindings.push_back(bind->is_table ? Binding{k, Binding::table, buffer} : Binding{k, end, {}});
  }
  const std::scoped_lock lock(mutex_);
  entries_.push_front(
      {ends.plan, without_buffer(ends.in), without_buffer(ends.out), std::move(bindings), std::move(run)});
  if (entries_.size() > most_kept) entries_.pop_back();
}

std::optional<LoweredRun> LaunchCache::find(const RunEnds& ends) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.plan.lock() == ends.plan && are_laid_out_alike(entry.in, ends.in) &&
           are_laid_out_alike(entry.out, ends.out);
  });
  if (found == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found);
  LoweredRun run = found->run;
  for (const auto& [place, kind, table] : found->bindings) {
    std::shared_ptr<Buffer>& buffer = std::get<command::Bind>(run.list[place]).buffer;
    buffer = kind == Binding::table ? table.lock() : (kind == Binding::input ? ends.in : ends.out).buffer;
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
