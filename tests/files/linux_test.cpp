// Links, owners and devices, as Linux has them.

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "support/file_bytes.hpp"

namespace clfilter::test {

namespace fs = std::filesystem;

TEST_CASE("a replaced file keeps its owner, group and extended attributes") {
  const Folder folder;
  const fs::path path = folder.write("old.png", "old");
  const bool has_attribute = setxattr(path.c_str(), "user.note", "kept", 4, 0) == 0;
  const bool is_anothers = chown(path.c_str(), 1234, 4321) == 0;
  if (!has_attribute) MESSAGE("SKIPPED: extended attributes, which this file system lacks");
  if (!is_anothers) MESSAGE("SKIPPED: the owner of a replaced file, which only root can change");
  write_image(path, random_image({4, 4}, 1));
  struct stat status {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  CHECK((!is_anothers || (status.st_uid == 1234 && status.st_gid == 4321)));
  CHECK((!has_attribute || getxattr(path.c_str(), "user.note", nullptr, 0) == 4));
}

TEST_CASE("writing follows a link to a file that does not exist yet") {
  const Folder folder;
  const Image image = random_image({4, 4}, 1);
  fs::create_symlink("second.png", folder / "first.png");
  fs::create_symlink("new.png", folder / "second.png");
  write_image(folder / "first.png", image);
  CHECK(fs::is_symlink(folder / "first.png"));
  CHECK(same(read_image(folder / "new.png"), image));
  fs::create_symlink("loop.png", folder / "loop.png");
  CHECK(message_of<FileError>([&] { write_image(folder / "loop.png", image); }) == Has{"loop"});
}

TEST_CASE("writing follows a link, keeps permissions, and reports a full disk") {
  const Folder folder;
  const Image image = random_image({4, 4}, 1);
  fs::permissions(folder.write("old.png", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("old.png", folder / "link.png");
  write_image(folder / "link.png", image);
  CHECK(same(read_image(folder / "old.png"), image));
  CHECK(fs::status(folder / "old.png").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  fs::create_symlink("/dev/full", folder / "full.png");
  CHECK(message_of<FileError>([&] { write_image(folder / "full.png", image); }) == Has{"free some space"});
}

}  // namespace clfilter::test
