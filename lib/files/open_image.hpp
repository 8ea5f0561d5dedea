// What reading whole and reading by rows share.
#pragma once

#include <clfilter/error.hpp>
#include <clfilter/file_rows.hpp>

#include "files/codecs.hpp"
#include "values/text.hpp"

namespace clfilter::detail {

/// A file with the decoder for its content. Errors and warnings start with its name, if it has one.
class OpenImage {
 public:
  OpenImage(const std::filesystem::path& path, ReadOptions options);
  OpenImage(Bytes contents, ReadOptions options);

  /// As it is once upright.
  const ImageInfo& info() const { return info_; }
  Image read_whole();
  /// For one that is streamed, as in Decoder.
  std::size_t grain() const { return decoder_->grain; }
  void read(std::size_t first, std::size_t rows, std::byte* to);
  /// Hands on those that have come since the last call.
  void tell_warnings();

 private:
  void open();
  template <class Action>
  auto naming(Action&& action) const {
    try {
      return action();
    } catch (const Error& error) {
      throw FileError(name_.empty() ? error.message() : Message(name_) << error.what());
    }
  }

  std::string name_;  ///< With its colon.
  ReadOptions options_;
  InputFile file_;
  std::unique_ptr<Decoder> decoder_;
  ImageInfo info_;
};

/// The memory for rows on their way between two threads. It goes round, because fresh pages cost more than a
/// copy.
class ChunkRing {
 public:
  /// A chunk is a multiple of `grain`, and enough to share among the cores. About `bytes_queued` may wait.
  ChunkRing(const Shape& shape, std::size_t grain, std::size_t bytes_queued);

  std::size_t rows_each() const { return rows_each_; }
  /// The chunks that may wait, beside the one that each thread has.
  std::size_t room() const { return chunks_.size() - 2; }
  /// For the chunk that starts at this row.
  View chunk_at(std::size_t first);

 private:
  Shape shape_;
  std::size_t rows_each_;
  std::vector<std::optional<Image>> chunks_;
};

}  // namespace clfilter::detail
