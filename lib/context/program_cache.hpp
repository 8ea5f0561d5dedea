#pragma once

#include <clfilter/context.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <unordered_map>

#include "backends/backend.hpp"
#include "context/disk_cache.hpp"
#include "context/sources.hpp"
#include "lowering/arguments.hpp"

namespace clfilter::detail {

struct BuiltProgram {
  std::unique_ptr<Program> code;
  Signature signature;
};

/// A context's programs. Threads may share it.
class ProgramCache {
 public:
  /// Beyond so many, the program that was used longest ago leaves memory. It stays on the disk.
  static constexpr std::size_t most_kept = 256;

  ProgramCache(Backend& backend, Sources sources, DiskCache disk, std::size_t limit = most_kept)
      : backend_(backend), sources_(std::move(sources)), disk_(std::move(disk)), limit_(limit) {}

  /// From memory, else from the disk, else from the compiler.
  std::shared_ptr<BuiltProgram> get(const ProgramSource& source);

  /// Gets several at once, on up to so many threads.
  void get_side_by_side(std::span<const ProgramSource* const> sources, std::size_t threads);

  /// These never wait for a build.
  std::shared_ptr<BuiltProgram> find(const ProgramSource& source);
  bool has(const ProgramSource& source) { return find(source) != nullptr; }
  bool is_on_disk(const ProgramSource& source) const;
  /// Throws what get() has last thrown for it, if it did not build.
  void rethrow_failure_of(const ProgramSource& source) const;

  /// Is called before each build, if it is set.
  std::function<void()> before_building;

  /// A built program may allow smaller groups than its device does. These remember that for the next
  /// lowering.
  void note_group_limit(const ProgramSource& source, std::size_t limit);
  std::size_t group_limit(const ProgramSource& source) const;

  const Sources& sources() const { return sources_; }
  std::size_t built() const { return built_; }
  std::size_t loaded() const { return loaded_; }

 private:
  /// Has a lock of its own, so that threads build different programs side by side, and the same one once.
  struct Slot {
    std::mutex filling;
    std::shared_ptr<BuiltProgram> program;
    // These are under the cache's own lock.
    std::uint64_t last_use = 0;
    bool is_filled = false;
    std::string failure;
  };

  std::shared_ptr<Slot> slot_of(const ProgramSource& source);
  std::string disk_key(const std::string& text) const { return cat(backend_.compiler(), "\n", text); }
  std::unique_ptr<Program> load_or_build(const std::string& text, const ProgramSource& source);

  Backend& backend_;
  Sources sources_;
  DiskCache disk_;
  std::size_t limit_;
  std::mutex building_;  ///< For a driver that builds one program at a time.
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::size_t> group_limits_;
  std::unordered_map<std::string, std::shared_ptr<Slot>> slots_;
  std::uint64_t uses_ = 0;
  std::atomic<std::size_t> built_ = 0;
  std::atomic<std::size_t> loaded_ = 0;
};

}  // namespace clfilter::detail
