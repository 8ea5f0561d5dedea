// How the pages of a TIFF are stored.
#pragma once

#include "files/tiff/handle.hpp"

namespace clfilter::detail {

/// What the pages of a stack have in common.
struct PageFormat {
  std::size_t width, height;
  int samples, bits, sample_format, photometric;
  int last_extra;  ///< What the last sample is, if it is an extra one, and otherwise -1.

  bool operator==(const PageFormat&) const = default;
};

/// A block is a strip or a tile, of all samples or of one plane.
struct TiffPage {
  /// Of the handle's current directory.
  explicit TiffPage(const Tiff& tiff);

  /// Throws for blocks that lie beyond the file's end, or that are too short to hold what they declare.
  void require_held(Tiff& tiff, std::size_t file_size) const;

  int samples_in_block() const { return format.samples / planes; }
  std::size_t block_row_bytes() const { return (block_width * samples_in_block() * format.bits + 7) / 8; }

  std::size_t directory;
  PageFormat format;
  int compression, planes;
  bool is_tiled, is_reduced;
  std::size_t block_width, block_height;
  std::size_t palette_hash = 0;
};

/// The pages of the full-size image, in the file's order. It leaves the handle at the first.
std::vector<TiffPage> find_pages(Tiff& tiff, std::size_t file_size, Warnings& warnings);

}  // namespace clfilter::detail
