#include "files/gzip.hpp"

#include <clfilter/error.hpp>

#include "files/codecs.hpp"
#include "files/deflate.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

constexpr std::size_t most_waiting_bytes = 16 * deflate_block_bytes;

}  // namespace

GzipReader::GzipReader(const InputFile& file) : file_(file) {
  constexpr int with_gzip_header = 16;
  if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
}

std::size_t GzipReader::read(std::size_t offset, std::span<std::byte> to) {
  if (offset < position_) {
    inflateReset(&stream_);
    packed_end_ = position_ = stream_.avail_in = 0;
    has_ended_ = false;
  }
  std::vector<std::byte> skipped(std::min(offset - position_, deflate_block_bytes));
  while (position_ < offset && !has_ended_)
    read_next(std::span(skipped).first(std::min(offset - position_, skipped.size())));
  std::size_t done = 0;
  while (done < to.size() && !has_ended_) done += read_next(to.subspan(done));
  return done;
}

std::size_t GzipReader::read_next(std::span<std::byte> to) {
  if (stream_.avail_in == 0 && packed_end_ < file_.size()) {
    packed_ = file_.text(packed_end_, deflate_block_bytes);
    packed_end_ += packed_.size();
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = packed_.size();
  }
  const std::size_t room = std::min<std::size_t>(to.size(), INT32_MAX);
  stream_.next_out = reinterpret_cast<Bytef*>(to.data());
  stream_.avail_out = room;
  const int status = inflate(&stream_, Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END)
    throw FileError(status == Z_BUF_ERROR ? "the packed file is cut off" : "the packed file is damaged");
  if (status == Z_STREAM_END) {
    // Another packed part may follow.
    has_ended_ = !is_gzip(file_.text(packed_end_ - stream_.avail_in, 3));
    inflateReset(&stream_);
  }
  position_ += room - stream_.avail_out;
  return room - stream_.avail_out;
}

GzipWriter::GzipWriter(Output& output, int level) : output_(output), level_(level) {
  // It names no time and no system.
  output_.append(as_bytes(std::string_view("\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10)));
}

void GzipWriter::append(Bytes part) {
  while (!part.empty()) {
    if (waiting_.size() == most_waiting_bytes) pack_waiting(false);
    const Bytes taken = part.first(std::min(part.size(), most_waiting_bytes - waiting_.size()));
    waiting_.insert(waiting_.end(), taken.begin(), taken.end());
    part = part.subspan(taken.size());
  }
}

void GzipWriter::finish() {
  pack_waiting(true);
  std::string end;
  append_number(end, checksum_, 4, false);
  append_number(end, size_, 4, false);
  output_.append(as_bytes(end));
}

void GzipWriter::pack_waiting(bool is_last) {
  std::vector<DeflatedBlock> blocks(divide_up(waiting_.size(), deflate_block_bytes));
  in_parallel(blocks.size(), [&](std::size_t k, std::size_t) {
    const Bytes rest = Bytes(waiting_).subspan(k * deflate_block_bytes);
    blocks[k] = {rest.first(std::min(rest.size(), deflate_block_bytes)), level_, false,
                 is_last && k + 1 == blocks.size()};
  });
  for (const DeflatedBlock& block : blocks) output_.append(as_bytes(block.packed));
  checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(waiting_.data()), waiting_.size());
  size_ += waiting_.size();
  waiting_.clear();
}

}  // namespace clfilter::detail
