// A file is a line with the value's size and checksum, then the value, then the whole key.

#include "context/disk_cache.hpp"

#include <clfilter/error.hpp>
#include <clfilter/path.hpp>

#include <algorithm>

#include "files/bytes.hpp"
#include "files/deflate.hpp"
#include "platform/new_file.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

std::string seal_of(std::string_view value) {
  return cat("clfilter program ", value.size(), " ", crc_of(value), "\n");
}

}  // namespace

std::filesystem::path cache_folder(const std::filesystem::path& chosen) {
  if (!chosen.empty()) return chosen;
  if (std::string own = environment("CLFILTER_CACHE_DIR"); !own.empty()) return as_path(own);
  const std::filesystem::path shared = users_cache_folder();
  return shared.empty() ? shared : shared / "clfilter";
}

std::filesystem::path DiskCache::path_of(const std::string& key) const {
  return folder_ / cat(std::hash<std::string>{}(key), ".program");
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::string file;
  try {
    file = read_file(path_of(key), limit_);
  } catch (const FileError&) {
    return std::nullopt;
  }
  const std::size_t start = file.find('\n') + 1;
  if (!file.ends_with(key) || start + key.size() > file.size()) return std::nullopt;
  std::string value = file.substr(start, file.size() - key.size() - start);
  if (!file.starts_with(seal_of(value))) return std::nullopt;
  std::error_code read_only;
  std::filesystem::last_write_time(path_of(key), std::filesystem::file_time_type::clock::now(), read_only);
  return value;
}

void DiskCache::store(const std::string& key, const std::string& value) const {
  if (folder_.empty() || value.empty()) return;
  try {
    std::filesystem::create_directories(folder_);
    replace_file(path_of(key), {as_bytes(seal_of(value)), as_bytes(value), as_bytes(key)});
    evict();
  } catch (const std::runtime_error&) {
    return;  // The next run builds the program again.
  }
}

void DiskCache::evict() const {
  std::vector<std::tuple<std::filesystem::file_time_type, std::uintmax_t, std::filesystem::path>> files;
  std::uintmax_t total = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() != ".program") continue;
    total += std::get<1>(files.emplace_back(entry.last_write_time(), entry.file_size(), entry.path()));
  }
  std::ranges::sort(files);
  for (const auto& [time, size, path] : files) {
    if (total <= limit_) return;
    std::filesystem::remove(path);
    total -= size;
  }
}

}  // namespace clfilter::detail
