// Writing files.
#pragma once

#include <vector>

#include "platform/files.hpp"

namespace clfilter::detail {

/// Where an encoder's bytes go.
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  virtual std::size_t size() const = 0;
  virtual void write_at(std::size_t offset, Bytes part) = 0;
  /// Reads back what has been written.
  virtual void read_at(std::size_t offset, std::span<std::byte> to) const = 0;
  void append(Bytes part) { write_at(size(), part); }
};

class MemoryOutput final : public Output {
 public:
  std::size_t size() const override { return bytes.size(); }
  void write_at(std::size_t offset, Bytes part) override;
  void read_at(std::size_t offset, std::span<std::byte> to) const override;

  std::vector<std::byte> bytes;
};

/// A file without a name, for bytes that have to wait.
class TemporaryOutput final : public Output {
 public:
  TemporaryOutput();
  ~TemporaryOutput() override;

  std::size_t size() const override { return size_; }
  void write_at(std::size_t offset, Bytes part) override;
  void read_at(std::size_t offset, std::span<std::byte> to) const override;

 private:
  std::unique_ptr<OpenFile> file_;
  std::size_t size_ = 0;
};

/// A file that has no name until commit() puts it in the place of the old one, which is thus always whole.
/// A link is followed. A pipe, a device and /dev/stdout are written directly: at once if the bytes come
/// `in_order`.
class NewFile final : public Output {
 public:
  NewFile(const std::filesystem::path& path, bool in_order);
  ~NewFile() override;

  std::size_t size() const override { return size_; }
  void write_at(std::size_t offset, Bytes part) override;
  void read_at(std::size_t offset, std::span<std::byte> to) const override;
  /// The old file's owner, group, permissions and extended attributes are kept, and `warn` is told of those
  /// that the system does not let this user keep. With `flushes`, an old file is replaced only once the new
  /// one is on the disk.
  void commit(const Warn& warn, bool flushes = false);
  /// False for a pipe or a device.
  bool has_name() const { return !stream_; }

 private:
  std::filesystem::path name_, target_;
  std::unique_ptr<OpenFile> file_, stream_;
  std::size_t size_ = 0;
};

/// A NewFile with these contents.
void replace_file(const std::filesystem::path& path, std::initializer_list<Bytes> parts,
                  const Warn& warn = {});

}  // namespace clfilter::detail
