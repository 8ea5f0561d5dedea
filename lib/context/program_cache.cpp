#include "context/program_cache.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "backends/drivers.hpp"
#include "platform/threads.hpp"

namespace clfilter::detail {

std::shared_ptr<BuiltProgram> ProgramCache::get(const ProgramSource& source) {
  const std::shared_ptr<Slot> slot = slot_of(source);
  const std::scoped_lock lock(slot->filling);
  if (slot->program) return slot->program;
  const std::string ours = sources_.assemble(source);
  try {
    slot->program = std::make_shared<BuiltProgram>(
        BuiltProgram{load_or_build(source.user ? source.user->after(ours) : ours, source),
                     Signature::of(ours, source.entry)});
  } catch (const OutOfMemory&) {
    throw;
  } catch (const DeviceError& error) {
    note_driver_activity();
    const std::scoped_lock noting(mutex_);
    slot->failure = error.what();
    throw;
  }
  note_driver_activity();
  const std::scoped_lock noting(mutex_);
  slot->is_filled = true;
  return slot->program;
}

void ProgramCache::get_side_by_side(std::span<const ProgramSource* const> sources, std::size_t threads) {
  in_parallel(
      sources.size(), [&](std::size_t k, std::size_t) { get(*sources[k]); }, threads);
}

std::shared_ptr<BuiltProgram> ProgramCache::find(const ProgramSource& source) {
  const std::string key = source.key();
  const std::scoped_lock lock(mutex_);
  const auto found = slots_.find(key);
  if (found == slots_.end() || !found->second->is_filled) return nullptr;
  found->second->last_use = ++uses_;
  return found->second->program;
}

bool ProgramCache::is_on_disk(const ProgramSource& source) const {
  return !source.user && disk_.find(disk_key(sources_.assemble(source))).has_value();
}

void ProgramCache::rethrow_failure_of(const ProgramSource& source) const {
  const std::scoped_lock lock(mutex_);
  const auto found = slots_.find(source.key());
  if (found != slots_.end() && !found->second->is_filled && !found->second->failure.empty())
    throw DeviceError(found->second->failure);
}

void ProgramCache::note_group_limit(const ProgramSource& source, std::size_t limit) {
  const std::scoped_lock lock(mutex_);
  group_limits_[source.key()] = limit;
}

std::size_t ProgramCache::group_limit(const ProgramSource& source) const {
  const std::scoped_lock lock(mutex_);
  const auto found = group_limits_.empty() ? group_limits_.end() : group_limits_.find(source.key());
  return found != group_limits_.end() ? found->second : SIZE_MAX;
}

std::shared_ptr<ProgramCache::Slot> ProgramCache::slot_of(const ProgramSource& source) {
  std::string key = source.key();
  const std::scoped_lock lock(mutex_);
  auto& entry = slots_[std::move(key)];
  if (!entry) entry = std::make_shared<Slot>();
  std::shared_ptr<Slot> slot = entry;
  slot->last_use = ++uses_;
  if (slots_.size() > limit_)
    slots_.erase(
        std::ranges::min_element(slots_, {}, [](const auto& each) { return each.second->last_use; }));
  return slot;
}

std::unique_ptr<Program> ProgramCache::load_or_build(const std::string& text, const ProgramSource& source) {
  const auto alone =
      backend_.traits().builds_one_at_a_time ? std::unique_lock(building_) : std::unique_lock<std::mutex>();
  const std::string key = disk_key(text);
  if (const auto binary = disk_.find(key)) {
    try {
      auto program = backend_.load(*binary, source.entry);
      ++loaded_;
      return program;
    } catch (const DeviceError&) {
      // The driver refuses a binary that it once made, so it gets the source.
    }
  }

  if (before_building) before_building();
  std::unique_ptr<Program> program;
  try {
    program = backend_.build(text, source.entry);
  } catch (const OutOfMemory&) {
    throw;
  } catch (const DeviceError& error) {
    throw DeviceError(cat("the program ", source.user ? source.user->filter.name() : source.files.back(),
                          " does not build; ",
                          source.user ? source.user->with_own_lines(error.what(), text) : error.what()));
  }
  ++built_;
  disk_.store(key, program->binary());
  return program;
}

}  // namespace clfilter::detail
