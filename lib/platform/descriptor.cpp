#include "platform/descriptor.hpp"

#include <clfilter/error.hpp>

#include <fcntl.h>

#include <cstdlib>
#include <system_error>

#include "values/text.hpp"

namespace clfilter::detail {

void fail_on(const std::filesystem::path& path, std::string_view action) {
  const int code = errno;
  const char* remedy = code == ENOENT   ? "; check the name and its folder"
                       : code == ENOSPC ? "; free some space"
                                        : "";
  throw FileError(
      cat(path.string(), ": cannot ", action, ": ", std::generic_category().message(code), remedy));
}

bool read_all(int file, std::size_t offset, std::span<std::byte> to) {
  while (!to.empty()) {
    errno = 0;
    const ssize_t count = pread(file, to.data(), to.size(), static_cast<off_t>(offset));
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) to = to.subspan(count), offset += count;
  }
  return true;
}

int open_nameless(const std::filesystem::path& folder, unsigned mode) {
#ifdef O_TMPFILE
  if (const int file = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode); file >= 0) return file;
#endif
  // Not every file system has such files.
  std::string name = (folder / ".clfilter-XXXXXX").string();
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file >= 0) unlink(name.c_str());
  return file;
}

std::filesystem::path spill_folder() {
  const std::string folder = environment("TMPDIR");
  // /tmp is often in memory.
  std::error_code absent;
  return !folder.empty() ? folder : std::filesystem::is_directory("/var/tmp", absent) ? "/var/tmp" : "/tmp";
}

std::unique_ptr<OpenFile> open_spill() {
  auto file = std::make_unique<OpenFile>(open_nameless(spill_folder(), 0600));
  if (*file < 0) fail_on(spill_folder(), "make a temporary file (TMPDIR says where)");
  return file;
}

}  // namespace clfilter::detail
