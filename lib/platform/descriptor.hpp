// The system's file descriptors, for this folder alone.
#pragma once

#include <unistd.h>

#include "platform/files.hpp"

namespace clfilter::detail {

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

/// Throws a FileError with the cause in errno.
[[noreturn]] void fail_on(const std::filesystem::path& path, std::string_view action);
/// Leaves errno at 0 if the file ends too early.
bool read_all(int file, std::size_t offset, std::span<std::byte> to);
/// A file without a name, which goes when the process does, however that ends. Negative after a failure.
int open_nameless(const std::filesystem::path& folder, unsigned mode);
/// Such a file in TMPDIR.
std::unique_ptr<OpenFile> open_spill();
std::filesystem::path spill_folder();

}  // namespace clfilter::detail
