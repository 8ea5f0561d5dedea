#include "context/program_cache.hpp"

#include <clfilter/error.hpp>

#include "backends/drivers.hpp"

namespace clfilter::detail {

std::shared_ptr<Program> ProgramCache::get(const Recipe& recipe) {
  const std::shared_ptr<Slot> slot = slot_of(recipe);
  const std::scoped_lock lock(slot->filling);
  if (!slot->program) {
    slot->program = load_or_build(recipe);
    note_driver_activity();
  }
  return slot->program;
}

std::shared_ptr<ProgramCache::Slot> ProgramCache::slot_of(const Recipe& recipe) {
  std::string key = recipe.constants.text();
  for (const char* file : recipe.files) key += file;
  const std::scoped_lock lock(mutex_);
  auto& slot = slots_[key];
  if (!slot) slot = std::make_shared<Slot>();
  return slot;
}

std::unique_ptr<Program> ProgramCache::load_or_build(const Recipe& recipe) {
  const std::string source = sources_.assemble(recipe);
  const std::string key = cat(backend_.compiler(), "\n", source);
  if (const auto binary = disk_.find(key)) {
    try {
      auto program = backend_.load(*binary, recipe.entry);
      ++loaded_;
      return program;
    } catch (const DeviceError&) {
      // The driver refuses a binary that it once made, so it gets the source.
    }
  }

  std::unique_ptr<Program> program;
  try {
    program = backend_.build(source, recipe.entry);
  } catch (const OutOfMemory&) {
    throw;
  } catch (const DeviceError& error) {
    throw DeviceError(cat("the program ", recipe.files.back(), " does not build; ", error.what()));
  }
  ++built_;
  disk_.store(key, program->binary());
  return program;
}

}  // namespace clfilter::detail
