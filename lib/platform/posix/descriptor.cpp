#include "platform/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "platform/process.hpp"

namespace clfilter::detail {

void OpenFile::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

// A standard stream cannot be opened by its name where it is a socket.
int open_to_read(const std::filesystem::path& path) {
  return path == standard_input ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

int open_stream_to_write(const std::filesystem::path& path) {
  return path == standard_output ? dup(STDOUT_FILENO) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

bool is_stream(const std::filesystem::path& path) {
  struct stat status {};
  return path == standard_input || path == standard_output ||
         (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

bool may_replace(const std::filesystem::path& path) {
  return access(path.c_str(), F_OK) != 0 || access(path.c_str(), W_OK) == 0;
}

int open_temporary(const std::filesystem::path& folder, [[maybe_unused]] unsigned mode) {
#ifdef O_TMPFILE
  if (const int file = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode); file >= 0) return file;
#endif
  // Not every file system has files without a name.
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

std::int64_t size_of_file(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 ? status.st_size : -1;
}

std::ptrdiff_t read_some(int file, std::span<std::byte> to) {
  for (;;) {
    const ssize_t count = read(file, to.data(), to.size());
    if (count >= 0 || errno != EINTR) return count;
  }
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

bool seek(int file, std::size_t offset) { return lseek(file, static_cast<off_t>(offset), SEEK_SET) >= 0; }

bool append_all(int file, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = bytes.subspan(written);
  }
  return true;
}

void* map_file(int file, std::size_t bytes, bool writable) {
#ifdef __APPLE__
  if (writable && ftruncate(file, static_cast<off_t>(bytes)) != 0) return nullptr;
#else
  errno = writable ? posix_fallocate(file, 0, static_cast<off_t>(bytes)) : 0;
  if (errno != 0) return nullptr;
#endif
  void* start = writable ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                         : mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  return start != MAP_FAILED ? start : nullptr;
}

void unmap_file(const void* start, std::size_t bytes) { munmap(const_cast<void*>(start), bytes); }

void release_pages(const void* start, std::size_t bytes) {
  madvise(const_cast<void*>(start), bytes, MADV_DONTNEED);
}

}  // namespace clfilter::detail
