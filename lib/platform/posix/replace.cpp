// Puts a new file in the place of an old one.

#include <clfilter/error.hpp>
#include <clfilter/files.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "platform/descriptor.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// Says whether `file` got all the extended attributes of `old`. Access control lists are among them.
bool copy_attributes(const std::filesystem::path& old, [[maybe_unused]] int file) {
#ifdef __APPLE__
  return listxattr(old.c_str(), nullptr, 0, 0) <= 0;
#else
  constexpr std::size_t longest = 65536;          // Linux's limit on the list of names, and on a value.
  fremovexattr(file, "system.posix_acl_access");  // The folder's default, which the old file may not have.
  std::string names(longest, '\0');
  names.resize(std::max<ssize_t>(listxattr(old.c_str(), names.data(), names.size()), 0));
  std::string value(longest, '\0');
  bool all = true;
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    const ssize_t size = getxattr(old.c_str(), &names[at], value.data(), value.size());
    all = size >= 0 && fsetxattr(file, &names[at], value.data(), size, 0) == 0 && all;
  }
  return all;
#endif
}

/// Gives `file` what `old`, if it exists, has beside its contents, and names what it could not give.
std::string inherit(const std::filesystem::path& old, int file) {
  struct stat status {};
  if (stat(old.c_str(), &status) != 0) return "";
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

/// Closing a duplicate reports the write errors that a network file system has put off. A file system that
/// cannot flush says EINVAL.
bool is_written(int file, bool flushes) {
  return ::close(dup(file)) == 0 && (!flushes || fsync(file) == 0 || errno == EINVAL);
}

}  // namespace

std::optional<std::string> put_in_place(OpenFile& file, std::size_t size, const std::filesystem::path& target,
                                        bool flushes) {
  if (!is_written(file, flushes)) return std::nullopt;
  const auto temporary = target.parent_path() / cat(".clfilter-", getpid(), "-", std::random_device{}());
  std::string lost = inherit(target, file);
  const std::string link = cat("/proc/self/fd/", static_cast<int>(file));
  bool is_named = linkat(AT_FDCWD, link.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) == 0;
  if (!is_named) {
    const OpenFile copy(::open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    if (copy < 0) return std::nullopt;
    lost = inherit(target, copy);
    is_named = copy_contents(file, size, copy) && is_written(copy, flushes);
  }
  if (is_named && rename(temporary.c_str(), target.c_str()) == 0) return lost;
  const int cause = errno;
  unlink(temporary.c_str());
  errno = cause;
  return std::nullopt;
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
