#pragma once

#include <clfilter/context.hpp>

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "backends/backend.hpp"
#include "context/disk_cache.hpp"
#include "context/sources.hpp"

namespace clfilter::detail {

/// A context's programs. Threads may share it.
class ProgramCache {
 public:
  ProgramCache(Backend& backend, Sources sources, DiskCache disk)
      : backend_(backend), sources_(std::move(sources)), disk_(std::move(disk)) {}

  /// From memory, else from the disk, else from the compiler.
  std::shared_ptr<Program> get(const Recipe& recipe);

  std::size_t built() const { return built_; }
  std::size_t loaded() const { return loaded_; }

 private:
  struct Slot {
    std::mutex filling;
    std::shared_ptr<Program> program;
  };

  std::shared_ptr<Slot> slot_of(const Recipe& recipe);
  std::unique_ptr<Program> load_or_build(const Recipe& recipe);

  Backend& backend_;
  Sources sources_;
  DiskCache disk_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Slot>> slots_;
  std::atomic<std::size_t> built_ = 0;
  std::atomic<std::size_t> loaded_ = 0;
};

}  // namespace clfilter::detail
