#include "platform/descriptor.hpp"

#include <algorithm>
#include <clfilter/path.hpp>
#include <random>
#include <utility>

#include "platform/process.hpp"
#include "platform/text.hpp"
#include "platform/windows/api.hpp"

namespace clfilter::detail {
namespace {

/// Bytes go through the handle, and so never meet the C library's text mode.
int descriptor_of(HANDLE handle) {
  return succeeded(handle != INVALID_HANDLE_VALUE)
             ? _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), 0)
             : -1;
}

/// Others may go on to read, write and replace it, as under POSIX.
int open_shared(const std::filesystem::path& path, DWORD access, DWORD creation = OPEN_EXISTING) {
  return descriptor_of(CreateFileW(path.c_str(), access,
                                   FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, creation,
                                   FILE_ATTRIBUTE_NORMAL, nullptr));
}

DWORD one_go(std::size_t bytes) { return static_cast<DWORD>(std::min<std::size_t>(bytes, 1 << 30)); }

}  // namespace

void OpenFile::close() {
  if (number_ >= 0) _close(std::exchange(number_, -1));
}

int open_to_read(const std::filesystem::path& path) {
  if (path == standard_input) return _dup(0);
  const int file = open_shared(path, GENERIC_READ);
  if (std::error_code absent; file < 0 && errno == EACCES)
    errno = std::filesystem::is_directory(path, absent) ? EISDIR : EACCES;
  return file;
}

int open_stream_to_write(const std::filesystem::path& path) {
  return path == standard_output ? _dup(1) : open_shared(path, GENERIC_WRITE);
}

// To open a named pipe and ask would use it up. A device such as NUL has a full name of that form too.
bool is_stream(const std::filesystem::path& path) {
  std::error_code absent;
  return path == standard_input || path == standard_output ||
         std::filesystem::absolute(path, absent).native().starts_with(LR"(\\.\)") ||
         std::filesystem::is_directory(path, absent);
}

bool may_replace(const std::filesystem::path& path) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  errno = EACCES;
  return attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_READONLY) == 0;
}

// It is marked to be deleted when it is closed, which put_in_place() takes back.
int open_temporary(const std::filesystem::path& folder, unsigned /*mode*/) {
  const int file = open_shared(folder / cat(".clfilter-", process_id(), "-", std::random_device{}()),
                               GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW);
  FILE_DISPOSITION_INFO doomed{TRUE};
  if (file >= 0) SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &doomed, sizeof doomed);
  return file;
}

std::filesystem::path spill_folder() {
  const std::string folder = environment("TMPDIR");
  return !folder.empty() ? as_path(folder) : std::filesystem::temp_directory_path();
}

std::int64_t size_of_file(int file) {
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return 0;
  LARGE_INTEGER size{};
  return succeeded(GetFileSizeEx(handle_of(file), &size)) ? size.QuadPart : -1;
}

std::ptrdiff_t read_some(int file, std::span<std::byte> to) {
  DWORD count = 0;
  const bool has_read = ReadFile(handle_of(file), to.data(), one_go(to.size()), &count, nullptr);
  return succeeded(has_read || GetLastError() == ERROR_BROKEN_PIPE) ? static_cast<std::ptrdiff_t>(count) : -1;
}

bool read_all(int file, std::size_t offset, std::span<std::byte> to) {
  for (DWORD count = 0; !to.empty(); to = to.subspan(count), offset += count) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    const bool has_read = ReadFile(handle_of(file), to.data(), one_go(to.size()), &count, &place);
    if (!succeeded(has_read || GetLastError() == ERROR_HANDLE_EOF)) return false;
    errno = 0;
    if (count == 0) return false;
  }
  return true;
}

bool seek(int file, std::size_t offset) {
  return _lseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) >= 0;
}

bool append_all(int file, Bytes bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
    if (!succeeded(WriteFile(handle_of(file), bytes.data(), one_go(bytes.size()), &count, nullptr)))
      return false;
  }
  return true;
}

void* map_file(int file, std::size_t bytes, bool writable) {
  const HANDLE mapping =
      CreateFileMappingW(handle_of(file), nullptr, writable ? PAGE_READWRITE : PAGE_READONLY,
                         static_cast<DWORD>(bytes >> 32), static_cast<DWORD>(bytes), nullptr);
  if (!succeeded(mapping != nullptr)) return nullptr;
  void* start = MapViewOfFile(mapping, writable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, bytes);
  succeeded(start != nullptr);
  CloseHandle(mapping);
  return start;
}

void unmap_file(const void* start, std::size_t /*bytes*/) { UnmapViewOfFile(start); }

// Pages that were not locked leave the working set.
void release_pages(const void* start, std::size_t bytes) { VirtualUnlock(const_cast<void*>(start), bytes); }

}  // namespace clfilter::detail
