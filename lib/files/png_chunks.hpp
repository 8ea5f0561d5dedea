// A PNG's chunks, and the metadata in them.
#pragma once

#include <deque>

#include "files/codecs.hpp"

namespace clfilter::detail {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

struct PngChunks {
  /// Where the signature, and the chunks with the pixels or with how to read them, begin and end in the file.
  std::deque<std::pair<std::size_t, std::size_t>> needed;
  int orientation = 1;
  bool is_animated = false;
  bool is_followed = false;  ///< Another PNG starts where this one ends.
};
/// Checks that the file is whole, and all checksums but those of the pixels.
PngChunks walk_png_chunks(const InputFile& file, Metadata& metadata, Warnings& warnings);

std::string png_chunk(std::string_view name, std::string_view data);
std::string png_chunks_for(const Metadata& metadata);
bool has_png_chunk(const Metadata& metadata, std::string_view name);
void drop_png_chunk(Metadata& metadata, std::string_view name);

}  // namespace clfilter::detail
