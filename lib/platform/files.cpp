#include "platform/files.hpp"

#include <clfilter/error.hpp>

#include <cstring>

#include "platform/descriptor.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t limit) {
  return read_file(path, [limit](std::string_view) { return limit; });
}

std::string read_file(const fs::path& path, const std::function<std::size_t(std::string_view)>& limit_of) {
  const OpenFile file(open_to_read(path));
  const std::int64_t stated_size = file < 0 ? -1 : size_of_file(file);
  if (stated_size < 0) fail_on(path, "read");

  std::string contents;
  /// Reads on until there are `size` bytes, and says whether the file had so many.
  const auto fill = [&](std::size_t size) {
    std::size_t filled = contents.size();
    contents.resize(size);
    for (std::ptrdiff_t count = 1; count != 0 && filled < size; filled += count) {
      count = read_some(file, std::as_writable_bytes(std::span(contents)).subspan(filled));
      if (count < 0) fail_on(path, "read");
    }
    contents.resize(filled);
    return filled == size;
  };

  bool more = fill(4096);
  const std::size_t limit = limit_of(contents);
  for (std::size_t size = stated_size; std::max(size, contents.size()) <= limit;
       size = std::min(2 * contents.size(), limit)) {
    if (!more) return contents;
    more = fill(std::max(size, contents.size()) + 1);
  }
  throw FileError(cat(path.string(), ": the file is larger than the limit of ", limit >> 20, " MiB"));
}

InputFile::InputFile(const fs::path& path, const std::function<std::size_t(std::string_view)>& limit_of) {
  if (is_stream(path)) {
    piped_ = read_file(path, limit_of);
    whole_ = std::as_bytes(std::span(piped_));
    size_ = whole_.size();
    return;
  }
  file_ = std::make_unique<OpenFile>(open_to_read(path));
  const std::int64_t size = *file_ < 0 ? -1 : size_of_file(*file_);
  if (size < 0) fail_on(path, "read");
  size_ = size;
}

InputFile::InputFile(Bytes contents) : size_(contents.size()), whole_(contents) {}

InputFile::~InputFile() {
  if (file_ && !whole_.empty()) unmap_file(whole_.data(), size_);
}

void InputFile::read(std::size_t offset, std::span<std::byte> to) const {
  if (offset > size_ || to.size() > size_ - offset) throw FileError("the file is cut off");
  if (!file_ && !to.empty()) std::memcpy(to.data(), whole_.data() + offset, to.size());
  if (file_ && !read_all(*file_, offset, to))
    throw FileError(errno == 0 ? "the file has been cut off while it was read"
                               : cat("cannot read: ", std::generic_category().message(errno)));
}

std::string InputFile::text(std::size_t offset, std::size_t most) const {
  std::string contents(std::min(most, size_ - std::min(offset, size_)), '\0');
  if (!contents.empty()) read(offset, std::as_writable_bytes(std::span(contents)));
  return contents;
}

Bytes InputFile::whole() {
  if (whole_.size() == size_) return whole_;
  const void* start = map_file(*file_, size_, false);
  if (start == nullptr) throw FileError(cat("cannot read: ", std::generic_category().message(errno)));
  return whole_ = {static_cast<const std::byte*>(start), size_};
}

void InputFile::release() const {
  if (file_ && !whole_.empty()) release_pages(whole_.data(), size_);
}

}  // namespace clfilter::detail
