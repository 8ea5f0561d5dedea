// Reading files.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clfilter::detail {

using Bytes = std::span<const std::byte>;
using Warn = std::function<void(const std::string&)>;

/// Refuses a file of more than `limit` bytes before it reads it. A pipe is read up to the limit.
std::string read_file(const std::filesystem::path& path, std::size_t limit);
/// Likewise, with a limit that depends on the file's first bytes.
std::string read_file(const std::filesystem::path& path,
                      const std::function<std::size_t(std::string_view)>& limit_of);

class OpenFile;

/// A file, or bytes in memory, to be read at any place. Threads may share its const functions. Once it is
/// open, its errors leave the name to the caller.
class InputFile {
 public:
  /// A pipe is read whole, as by read_file().
  InputFile(const std::filesystem::path& path, const std::function<std::size_t(std::string_view)>& limit_of);
  /// Borrows them.
  explicit InputFile(Bytes contents);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  std::size_t size() const { return size_; }
  /// Throws if the file ends too early.
  void read(std::size_t offset, std::span<std::byte> to) const;
  /// Less than `most` where the file ends.
  std::string text(std::size_t offset, std::size_t most) const;
  /// Takes memory only for what is looked at.
  Bytes whole();
  /// Gives that memory back. whole() stays valid.
  void release() const;

 private:
  std::unique_ptr<OpenFile> file_;
  std::size_t size_ = 0;
  std::string piped_;
  Bytes whole_;
};

}  // namespace clfilter::detail
