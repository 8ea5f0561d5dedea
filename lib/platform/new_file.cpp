#include "platform/new_file.hpp"

#include <clfilter/files.hpp>

#include <algorithm>

#include "platform/descriptor.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

void MemoryOutput::write_at(std::size_t offset, Bytes part) {
  bytes.resize(std::max(bytes.size(), offset + part.size()));
  std::ranges::copy(part, bytes.begin() + static_cast<std::ptrdiff_t>(offset));
}

void MemoryOutput::read_at(std::size_t offset, std::span<std::byte> to) const {
  std::ranges::copy(std::span(bytes).subspan(offset, to.size()), to.begin());
}

TemporaryOutput::TemporaryOutput() : file_(open_spill()) {}
TemporaryOutput::~TemporaryOutput() = default;

void TemporaryOutput::write_at(std::size_t offset, Bytes part) {
  if (!seek(*file_, offset) || !append_all(*file_, part)) fail_on(spill_folder(), "write a temporary file");
  size_ = std::max(size_, offset + part.size());
}

void TemporaryOutput::read_at(std::size_t offset, std::span<std::byte> to) const {
  if (!read_all(*file_, offset, to)) fail_on(spill_folder(), "read a temporary file");
}

NewFile::NewFile(const std::filesystem::path& path, bool in_order)
    : name_(path == standard_output ? "standard output" : path) {
  if (is_stream(path)) {
    stream_ = std::make_unique<OpenFile>(open_stream_to_write(path));
    if (*stream_ < 0) fail_on(name_, "write");
    if (!in_order) file_ = open_spill();
    return;
  }
  if (!may_replace(path)) fail_on(name_, "write");
  target_ = file_behind(path);
  file_ = std::make_unique<OpenFile>(open_temporary(target_.parent_path(), 0666));
  if (*file_ < 0) fail_on(name_, "write");
}

NewFile::~NewFile() = default;

void NewFile::write_at(std::size_t offset, Bytes part) {
  if (!file_ && offset != size_) throw std::logic_error("a pipe is written out of order");
  if ((file_ && !seek(*file_, offset)) || !append_all(file_ ? *file_ : *stream_, part))
    fail_on(name_, "write");
  size_ = std::max(size_, offset + part.size());
}

void NewFile::read_at(std::size_t offset, std::span<std::byte> to) const {
  if (!read_all(*file_, offset, to)) fail_on(name_, "write");
}

void NewFile::commit(const Warn& warn, bool flushes) {
  if (stream_) {
    if (file_ && !copy_contents(*file_, size_, *stream_)) fail_on(name_, "write");
    return;
  }
  std::error_code absent;
  const std::optional<std::string> lost =
      put_in_place(*file_, size_, target_, flushes && std::filesystem::exists(target_, absent));
  if (!lost) fail_on(name_, "write");
  if (!lost->empty() && warn) warn(cat("the replaced file's ", *lost, " could not be kept by this user"));
}

void replace_file(const std::filesystem::path& path, std::initializer_list<Bytes> parts, const Warn& warn) {
  NewFile file(path, true);
  for (const Bytes part : parts) file.append(part);
  file.commit(warn);
}

}  // namespace clfilter::detail
