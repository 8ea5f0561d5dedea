#pragma once

#include <cstddef>
#include <memory>

namespace clfilter::detail {

class OpenFile;

/// Memory that lies in a temporary file, and takes the process's own only for what has been used lately.
class Spill {
 public:
  /// Throws a FileError if the disk has no room.
  explicit Spill(std::size_t bytes);
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  void* data() const { return data_; }
  /// Leaves the contents to the file.
  void release() const;

 private:
  std::unique_ptr<OpenFile> file_;
  void* data_;
  std::size_t bytes_;
};

}  // namespace clfilter::detail
