// Files that gzip has packed as a whole.
#pragma once

#include <zlib.h>

#include "platform/new_file.hpp"

namespace clfilter::detail {

/// Gives the contents of a file, and is fast if it is asked for them in order.
class GzipReader {
 public:
  /// Deflate never packs more bytes than this into one.
  static constexpr std::size_t best_ratio = 1032;

  explicit GzipReader(const InputFile& file);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() { inflateEnd(&stream_); }

  /// Gives the number of bytes read, which is less than was asked for where the contents end. Throws if the
  /// file is damaged or cut off.
  std::size_t read(std::size_t offset, std::span<std::byte> to);
  /// Reads to the end, where the checksum is.
  void finish() { read(SIZE_MAX, {}); }

 private:
  std::size_t read_next(std::span<std::byte> to);

  const InputFile& file_;
  z_stream stream_{};
  std::string packed_;
  std::size_t packed_end_ = 0, position_ = 0;
  bool has_ended_ = false;
};

/// Packs blocks side by side. The file does not depend on how many bytes come at a time.
class GzipWriter {
 public:
  GzipWriter(Output& output, int level);

  void append(Bytes part);
  void finish();

 private:
  void pack_waiting(bool is_last);

  Output& output_;
  int level_;
  std::vector<std::byte> waiting_;
  std::uint32_t checksum_ = 0, size_ = 0;
};

}  // namespace clfilter::detail
