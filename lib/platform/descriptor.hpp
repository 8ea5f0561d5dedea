// The system's file descriptors, for this folder alone. posix/ and windows/ each define most of these
// functions. One that fails gives false, null or a negative number, and leaves the cause in errno.
#pragma once

#include <optional>

#include "platform/files.hpp"

namespace clfilter::detail {

class OpenFile {
 public:
  explicit OpenFile(int number) : number_(number) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(); }

  operator int() const { return number_; }
  void close();

 private:
  int number_;
};

/// Throws a FileError with the cause in errno.
[[noreturn]] void fail_on(const std::filesystem::path& path, std::string_view action);

/// On every system, these name the standard streams.
inline constexpr const char* standard_input = "/dev/stdin";
inline constexpr const char* standard_output = "/dev/stdout";

int open_to_read(const std::filesystem::path& path);
/// Whether it is a pipe, a device or anything else that cannot be replaced by a new file.
bool is_stream(const std::filesystem::path& path);
int open_stream_to_write(const std::filesystem::path& path);
/// True too for a file that does not exist.
bool may_replace(const std::filesystem::path& path);

/// A file that goes when the process does, however that ends. `mode` is as POSIX has it.
int open_temporary(const std::filesystem::path& folder, unsigned mode);
/// Where large temporary files belong.
std::filesystem::path spill_folder();
/// A temporary file there. Throws after a failure.
std::unique_ptr<OpenFile> open_spill();
/// Makes a temporary file of `size` bytes the file `target`, in the same folder, in one step. With `flushes`
/// its contents are on the disk before that. Names what an old file had beside its contents and the new one
/// could not be given. Nothing after a failure.
std::optional<std::string> put_in_place(OpenFile& file, std::size_t size, const std::filesystem::path& target,
                                        bool flushes);

/// 0 for a stream.
std::int64_t size_of_file(int file);
/// From where the last read ended. 0 at the end of the file.
std::ptrdiff_t read_some(int file, std::span<std::byte> to);
/// Threads may do this at once. Leaves errno at 0 if the file ends too early.
bool read_all(int file, std::size_t offset, std::span<std::byte> to);
bool seek(int file, std::size_t offset);
bool append_all(int file, Bytes bytes);
/// To where `to` has been written so far.
bool copy_contents(int from, std::size_t size, int to);

/// To be written, the file is first given its room on the disk, because a write through the mapping could not
/// report a full one.
void* map_file(int file, std::size_t bytes, bool writable);
void unmap_file(const void* start, std::size_t bytes);
/// Gives the pages of a mapping back to the system. Their contents stay in the file.
void release_pages(const void* start, std::size_t bytes);

}  // namespace clfilter::detail
