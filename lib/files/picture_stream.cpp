// Takes one picture after another from a pipe.

#include <clfilter/error.hpp>
#include <clfilter/file_rows.hpp>

#include "files/open_image.hpp"
#include "files/picture_ends.hpp"
#include "platform/descriptor.hpp"

namespace clfilter {

struct PictureStream::State {
  /// Reads only what has arrived, unless that is less than is wanted.
  std::string_view first_bytes(std::size_t wanted) {
    constexpr std::size_t piece = std::size_t{1} << 20;
    while (filled < wanted && !has_ended) {
      if (buffer.size() < filled + piece) buffer.resize(filled + piece);
      const std::ptrdiff_t count =
          detail::read_some(file, std::as_writable_bytes(std::span(buffer)).subspan(filled));
      if (count < 0) detail::fail_on(path, "read");
      filled += count;
      has_ended = count == 0;
      const std::string_view so_far(buffer.data(), filled);
      if (const std::size_t limit =
              filled < 4096 ? SIZE_MAX : detail::most_piped_bytes(so_far.substr(0, 4096), path);
          filled > limit)
        throw FileError(
            detail::cat(path.string(), ": the file is larger than the limit of ", limit >> 20, " MiB"));
    }
    return {buffer.data(), filled};
  }

  std::filesystem::path path;
  detail::OpenFile file;
  std::string buffer{};
  std::size_t filled = 0, given = 0, pictures = 0;
  bool has_ended = false;
};

PictureStream::PictureStream(const std::filesystem::path& path)
    : pipe_(new State{path, detail::OpenFile(detail::open_to_read(path))}) {
  if (pipe_->file < 0) detail::fail_on(path, "read");
}

PictureStream::~PictureStream() = default;

std::optional<std::span<const std::byte>> PictureStream::next() {
  State& pipe = *pipe_;
  std::copy(pipe.buffer.data() + pipe.given, pipe.buffer.data() + pipe.filled, pipe.buffer.data());
  pipe.filled -= std::exchange(pipe.given, 0);
  const auto first_bytes = [&](std::size_t wanted) { return pipe.first_bytes(wanted); };
  if (pipe.pictures > 0 && !detail::may_be_a_frame(first_bytes(4))) {
    // Programs put all kinds of things after a single picture.
    if (pipe.pictures == 1 || detail::trim(first_bytes(4)).empty()) return std::nullopt;
    throw FileError(
        detail::cat(pipe.path.string(), ": what follows picture ", pipe.pictures, " is no PNG, JPEG or PPM"));
  }
  const std::optional<std::size_t> length = detail::length_of_picture(first_bytes);
  pipe.given = length ? *length : first_bytes(SIZE_MAX).size();
  ++pipe.pictures;
  return std::as_bytes(std::span(pipe.buffer)).first(pipe.given);
}

}  // namespace clfilter
