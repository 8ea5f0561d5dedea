// Deflate in independent blocks, which cores can pack side by side.
#pragma once

#include "files/bytes.hpp"

namespace clfilter::detail {

/// About so many bytes make a block: each starts with an empty dictionary, which then costs under 1%.
constexpr std::size_t deflate_block_bytes = std::size_t{256} << 10;

/// A part of a zlib stream.
struct DeflatedBlock {
  /// The first has the stream's header, and the last ends its data. `level` is 0 to 9.
  DeflatedBlock(Bytes data, int level, bool is_first, bool is_last);
  DeflatedBlock() = default;

  /// The stream's checksum after this block, from that before it, which at first is 1.
  std::uint32_t checksum_after(std::uint32_t before) const;

  std::string packed;
  std::uint32_t checksum = 1;
  std::size_t size = 0;
};

/// False in the build on stb, where a stream is one block.
bool deflates_in_blocks();
/// The CRC-32 of PNG and gzip.
std::uint32_t crc_of(std::string_view bytes);

/// A whole zlib stream.
std::string deflated(Bytes data, int level);
/// Whether a zlib stream starts at `offset`, and ends within `size` bytes with the right checksum.
bool is_sound_stream(const InputFile& file, std::size_t offset, std::size_t size);
/// Empty if the stream is damaged, or holds more than `most` bytes.
std::vector<std::byte> inflated(Bytes stream, std::size_t most);

}  // namespace clfilter::detail
