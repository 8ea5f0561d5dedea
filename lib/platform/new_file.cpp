#include "platform/new_file.hpp"

#include <clfilter/error.hpp>
#include <clfilter/files.hpp>

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <random>

#include "platform/descriptor.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

namespace fs = std::filesystem;

/// Says whether `file` got all the extended attributes of `old`. Access control lists are among them.
bool copy_attributes(const fs::path& old, int file) {
  fremovexattr(file, "system.posix_acl_access");  // The folder's default, which the old file may not have.
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(old.c_str(), names.data(), names.size()), 0));
  std::string value(XATTR_SIZE_MAX, '\0');
  bool all = true;
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    const ssize_t size = getxattr(old.c_str(), &names[at], value.data(), value.size());
    all = size >= 0 && fsetxattr(file, &names[at], value.data(), size, 0) == 0 && all;
  }
  return all;
}

/// Gives `file` what `old` has beside its contents, and names what it could not give.
std::string inherit(const fs::path& old, const struct stat& status, int file) {
  std::string lost;
  const auto note = [&](bool kept, const char* what) {
    if (!kept) lost += cat(lost.empty() ? "" : " and ", what);
  };
  note(copy_attributes(old, file), "extended attributes");
  note(fchown(file, -1, status.st_gid) == 0, "group");
  note(fchmod(file, status.st_mode & 0777) == 0, "permissions");
  note(fchown(file, status.st_uid, -1) == 0, "owner");
  return lost;
}

bool append_all(int file, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = bytes.subspan(written);
  }
  return true;
}

bool copy_contents(int from, std::size_t size, int to) {
  std::vector<std::byte> buffer(std::size_t{1} << 20);
  for (std::size_t done = 0; done < size; done += buffer.size()) {
    buffer.resize(std::min(buffer.size(), size - done));
    if (!read_all(from, done, buffer) || !append_all(to, buffer)) return false;
  }
  return true;
}

}  // namespace

void MemoryOutput::write_at(std::size_t offset, Bytes part) {
  bytes.resize(std::max(bytes.size(), offset + part.size()));
  std::ranges::copy(part, bytes.begin() + static_cast<std::ptrdiff_t>(offset));
}

void MemoryOutput::read_at(std::size_t offset, std::span<std::byte> to) const {
  std::ranges::copy(std::span(bytes).subspan(offset, to.size()), to.begin());
}

NewFile::NewFile(const fs::path& path, bool in_order)
    : name_(path == "/dev/stdout" ? "standard output" : path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path == "/dev/stdout" || (exists && !S_ISREG(old.st_mode))) {
    stream_ = std::make_unique<OpenFile>(path == "/dev/stdout" ? dup(STDOUT_FILENO)
                                                               : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (*stream_ < 0) fail_on(name_, "write");
    if (!in_order) file_ = open_spill();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail_on(name_, "write");
  target_ = file_behind(path);
  file_ = std::make_unique<OpenFile>(open_nameless(target_.parent_path(), 0666));
  if (*file_ < 0) fail_on(name_, "write");
}

NewFile::~NewFile() = default;

void NewFile::write_at(std::size_t offset, Bytes part) {
  if (!file_ && offset != size_) throw std::logic_error("a pipe is written out of order");
  if ((file_ && lseek(*file_, static_cast<off_t>(offset), SEEK_SET) < 0) ||
      !append_all(file_ ? *file_ : *stream_, part))
    fail_on(name_, "write");
  size_ = std::max(size_, offset + part.size());
}

void NewFile::read_at(std::size_t offset, std::span<std::byte> to) const {
  if (!read_all(*file_, offset, to)) fail_on(name_, "write");
}

void NewFile::commit(const Warn& warn) {
  if (stream_) {
    if (file_ && !copy_contents(*file_, size_, *stream_)) fail_on(name_, "write");
    return;
  }
  struct stat old {};
  const bool exists = stat(target_.c_str(), &old) == 0;
  const fs::path temporary = target_.parent_path() / cat(".clfilter-", getpid(), "-", std::random_device{}());
  std::string lost;
  const auto prepare = [&](int file) { return lost = exists ? inherit(target_, old, file) : "", true; };
  // Closing a duplicate reports the write errors that a network file system has put off.
  const auto is_written = [](int file) { return ::close(dup(file)) == 0; };
  const std::string link = cat("/proc/self/fd/", static_cast<int>(*file_));
  bool is_named = is_written(*file_) && prepare(*file_);
  if (is_named && linkat(AT_FDCWD, link.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    const OpenFile copy(::open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    is_named = copy >= 0 && prepare(copy) && copy_contents(*file_, size_, copy) && is_written(copy);
  }
  if (!is_named || rename(temporary.c_str(), target_.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    errno = cause;
    fail_on(name_, "write");
  }
  if (!lost.empty() && warn) warn(cat("the replaced file's ", lost, " could not be kept by this user"));
}

void replace_file(const fs::path& path, std::initializer_list<Bytes> parts, const Warn& warn) {
  NewFile file(path, true);
  for (const Bytes part : parts) file.append(part);
  file.commit(warn);
}

}  // namespace clfilter::detail

std::filesystem::path clfilter::file_behind(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;
  std::error_code not_a_link;
  fs::path target = fs::absolute(path, not_a_link);
  for (int links = 0; links < most_links; ++links) {
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) {
      const fs::path resolved = fs::weakly_canonical(target, not_a_link);
      return not_a_link ? target : resolved;
    }
    target = target.parent_path() / next;
  }
  throw FileError(path.string() + ": cannot write: its symbolic links form a loop");
}
