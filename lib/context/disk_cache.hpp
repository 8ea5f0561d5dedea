#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clfilter::detail {

/// `chosen`, else CLFILTER_CACHE_DIR, else the user's cache folder. Empty where there is none.
std::filesystem::path cache_folder(const std::filesystem::path& chosen);

/// Values by key, in files that any number of processes share without a lock. Every fault is a miss.
class DiskCache {
 public:
  static constexpr std::uintmax_t default_limit = std::uintmax_t{256} << 20;

  /// Beyond `limit` bytes, the files that were used longest ago are removed.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t limit = default_limit)
      : folder_(std::move(folder)), limit_(limit) {}

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& value) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t limit_;
};

}  // namespace clfilter::detail
