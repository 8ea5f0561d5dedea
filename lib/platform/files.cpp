#include "platform/files.hpp"

#include <clfilter/error.hpp>
#include <clfilter/files.hpp>

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <random>
#include <system_error>

#include "values/text.hpp"

namespace clfilter::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(const fs::path& path, std::string_view action) {
  const int code = errno;
  const char* remedy = code == ENOENT   ? "; check the name and its folder"
                       : code == ENOSPC ? "; free some space"
                                        : "";
  throw FileError(
      cat(path.string(), ": cannot ", action, ": ", std::generic_category().message(code), remedy));
}

class OpenFile {
 public:
  explicit OpenFile(int number) : number_(number) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (number_ >= 0) ::close(number_);
  }
  operator int() const { return number_; }

 private:
  int number_;
};

bool write_all(int file, std::initializer_list<Bytes> parts) {
  for (Bytes part : parts) {
    while (!part.empty()) {
      const ssize_t written = write(file, part.data(), part.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) part = part.subspan(written);
    }
  }
  return true;
}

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

/// Gives `temporary` the contents. Where the file system can, the file gets its name only once it is whole,
/// so that a killed process leaves nothing behind. `prepare` is called with the file while it is empty.
bool write_new(const fs::path& temporary, std::initializer_list<Bytes> parts,
               const std::function<void(int)>& prepare) {
  const auto fill = [&](int file) {
    prepare(file);
    // Closing a duplicate reports the write errors that a network file system has put off.
    return write_all(file, parts) && ::close(dup(file)) == 0;
  };
#ifdef O_TMPFILE
  if (const OpenFile file(::open(temporary.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
      file >= 0) {
    if (!fill(file)) return false;
    const std::string link = cat("/proc/self/fd/", static_cast<int>(file));
    if (linkat(AT_FDCWD, link.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  }
#endif
  const OpenFile file(::open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  return file >= 0 && fill(file);
}

}  // namespace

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

void replace_file(const fs::path& path, std::initializer_list<Bytes> parts, const Warn& warn) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const OpenFile file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file < 0 || !write_all(file, parts)) fail_on(path, "write");
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail_on(path, "write");

  const fs::path target = file_behind(path);
  const fs::path temporary = target.parent_path() / cat(".clfilter-", getpid(), "-", std::random_device{}());
  std::string lost;
  const auto prepare = [&](int file) { lost = exists ? inherit(target, old, file) : ""; };
  if (write_new(temporary, parts, prepare) && rename(temporary.c_str(), target.c_str()) == 0) {
    if (!lost.empty() && warn) warn(cat("the replaced file's ", lost, " could not be kept by this user"));
    return;
  }
  const int cause = errno;
  unlink(temporary.c_str());
  errno = cause;
  fail_on(path, "write");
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
