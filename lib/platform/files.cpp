#include "platform/files.hpp"

#include <clfilter/error.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>

#include "platform/descriptor.hpp"
#include "values/text.hpp"

namespace clfilter::detail {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t limit) {
  return read_file(path, [limit](std::string_view) { return limit; });
}

std::string read_file(const fs::path& path, const std::function<std::size_t(std::string_view)>& limit_of) {
  // Standard input cannot be opened by its name where it is a socket.
  const OpenFile file(path == "/dev/stdin" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file < 0 || fstat(file, &status) != 0) fail_on(path, "read");

  std::string contents;
  /// Reads on until there are `size` bytes, and says whether the file had so many.
  const auto fill = [&](std::size_t size) {
    std::size_t filled = contents.size();
    contents.resize(size);
    for (ssize_t count = 1; count != 0 && filled < size;) {
      count = read(file, contents.data() + filled, size - filled);
      if (count < 0 && errno != EINTR) fail_on(path, "read");
      if (count > 0) filled += count;
    }
    contents.resize(filled);
    return filled == size;
  };

  bool more = fill(4096);
  const std::size_t limit = limit_of(contents);
  for (std::size_t size = status.st_size; std::max(size, contents.size()) <= limit;
       size = std::min(2 * contents.size(), limit)) {
    if (!more) return contents;
    more = fill(std::max(size, contents.size()) + 1);
  }
  throw FileError(cat(path.string(), ": the file is larger than the limit of ", limit >> 20, " MiB"));
}

InputFile::InputFile(const fs::path& path, const std::function<std::size_t(std::string_view)>& limit_of) {
  std::error_code absent;
  if (path == "/dev/stdin" || !fs::is_regular_file(path, absent)) {
    piped_ = read_file(path, limit_of);
    whole_ = std::as_bytes(std::span(piped_));
    size_ = whole_.size();
    return;
  }
  file_ = std::make_unique<OpenFile>(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (*file_ < 0 || fstat(*file_, &status) != 0) fail_on(path, "read");
  size_ = status.st_size;
}

InputFile::InputFile(Bytes contents) : size_(contents.size()), whole_(contents) {}

InputFile::~InputFile() {
  if (file_ && !whole_.empty()) munmap(const_cast<std::byte*>(whole_.data()), size_);
}

void InputFile::read(std::size_t offset, std::span<std::byte> to) const {
  if (offset > size_ || to.size() > size_ - offset) throw FileError("the file is cut off");
  if (!file_ && !to.empty()) std::memcpy(to.data(), whole_.data() + offset, to.size());
  if (file_ && !read_all(*file_, offset, to))
    throw FileError(errno == 0 ? "the file has been cut off while it was read"
                               : cat("cannot read: ", std::generic_category().message(errno)));
}

std::string InputFile::text(std::size_t offset, std::size_t most) const {
  std::string contents(std::min(most, size_ - std::min(offset, size_)), '\0');
  if (!contents.empty()) read(offset, std::as_writable_bytes(std::span(contents)));
  return contents;
}

Bytes InputFile::whole() {
  if (whole_.size() == size_) return whole_;
  void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, *file_, 0);
  if (start == MAP_FAILED) throw FileError(cat("cannot read: ", std::generic_category().message(errno)));
  return whole_ = {static_cast<const std::byte*>(start), size_};
}

void InputFile::release() const {
  if (file_ && !whole_.empty()) madvise(const_cast<std::byte*>(whole_.data()), size_, MADV_DONTNEED);
}

}  // namespace clfilter::detail
