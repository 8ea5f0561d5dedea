#include "files/deflate.hpp"

#include <clfilter/error.hpp>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "files/codecs.hpp"

namespace clfilter::detail {
namespace {

std::uint8_t* for_c(Bytes data) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(data.data()));
}

/// ISA-L is several times as fast as zlib, and has only the low levels. Both give the size, or 0 after a
/// failure.
std::size_t pack_with_isal(Bytes data, bool is_last, std::span<std::byte> to) {
  std::vector<std::uint8_t> scratch(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = scratch.data();
  stream->level_buf_size = scratch.size();
  stream->next_in = for_c(data);
  stream->next_out = for_c(to);
  stream->avail_out = to.size();
  const auto pack_next = [&](std::size_t count, bool ends) {
    stream->avail_in = count;
    stream->end_of_stream = ends ? 1 : 0;
    stream->flush = ends ? NO_FLUSH : SYNC_FLUSH;
    return isal_deflate(stream.get()) == COMP_OK && stream->avail_in == 0 && stream->avail_out > 0;
  };
  // If ISA-L's fast loop begins a stream, its matches depend on the address of `stream`, so now and then a
  // run would pack the same data differently. The first byte therefore goes alone, which is too little for
  // it.
  const std::size_t first = data.size() > 1 ? 1 : 0;
  const bool is_done = (first == 0 || pack_next(first, false)) && pack_next(data.size() - first, is_last);
  return is_done ? stream->total_out : 0;
}

std::size_t pack_with_zlib(Bytes data, int level, bool is_last, std::span<std::byte> to) {
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) return 0;
  stream.next_in = for_c(data);
  stream.avail_in = data.size();
  stream.next_out = for_c(to);
  stream.avail_out = to.size();
  const bool is_done =
      deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH) == (is_last ? Z_STREAM_END : Z_OK) &&
      stream.avail_out > 0;
  deflateEnd(&stream);
  return is_done ? stream.total_out : 0;
}

}  // namespace

DeflatedBlock::DeflatedBlock(Bytes data, int level, bool is_first, bool is_last)
    : packed(is_first ? "\x78\x01" : ""),
      checksum(isal_adler32(1, for_c(data), data.size())),
      size(data.size()) {
  if (size > INT32_MAX / 2) throw InvalidArgument("a row is too long to be compressed; write .npy");
  const std::size_t start = packed.size();
  packed.resize(start + size + size / 64 + 1024);
  const std::span room = std::as_writable_bytes(std::span(packed)).subspan(start);
  const std::size_t count =
      level == 1 ? pack_with_isal(data, is_last, room) : pack_with_zlib(data, level, is_last, room);
  if (count == 0) throw Error("not enough host memory to compress the image");
  packed.resize(start + count);
}

std::uint32_t DeflatedBlock::checksum_after(std::uint32_t before) const {
  return adler32_combine(before, checksum, static_cast<z_off_t>(size));
}

bool deflates_in_blocks() { return true; }

std::uint32_t crc_of(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string deflated(Bytes data, int level) {
  DeflatedBlock block(data, level, true, true);
  append_number(block.packed, block.checksum, 4, true);
  return std::move(block.packed);
}

bool is_sound_stream(const InputFile& file, std::size_t offset, std::size_t size) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  std::vector<std::byte> ignored(std::size_t{1} << 17);
  std::string part;
  while (state->block_state != ISAL_BLOCK_FINISH) {
    const bool wants_input = state->avail_in == 0 && (part.empty() || state->avail_out > 0);
    if (wants_input) {
      part = file.text(offset, std::min(size, deflate_block_bytes));
      if (part.empty()) return false;
      offset += part.size(), size -= part.size();
      state->next_in = for_c(as_bytes(part));
      state->avail_in = part.size();
    }
    state->next_out = for_c(ignored);
    state->avail_out = ignored.size();
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
  }
  return true;
}

std::vector<std::byte> inflated(Bytes stream, std::size_t most) {
  for (std::size_t room = 4 * stream.size() + 1024; room <= 4 * most; room *= 4) {
    std::vector<std::byte> data(std::min(room, most));
    uLongf size = data.size();
    const int code = uncompress(for_c(data), &size, for_c(stream), stream.size());
    data.resize(code == Z_OK ? size : 0);
    if (code != Z_BUF_ERROR) return data;
  }
  return {};
}

}  // namespace clfilter::detail
