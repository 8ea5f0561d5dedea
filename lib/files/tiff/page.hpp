// How the pages of a TIFF are stored.
#pragma once

#include "files/tiff/handle.hpp"

namespace clfilter::detail {

/// What the pages of a stack have in common.
struct PageFormat {
  std::size_t width, height;
  int samples, bits, sample_format, photometric;
  int last_extra;  ///< What the last sample is, if it is an extra one, and otherwise -1.

  bool has_alpha() const {
    return samples > 1 && (last_extra == EXTRASAMPLE_ASSOCALPHA || last_extra == EXTRASAMPLE_UNASSALPHA);
  }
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
  int first_plane = 0;  ///< Above 0 where each plane of a directory counts as a page.
  bool is_tiled;
  bool is_reduced;  ///< The file calls it a smaller copy of another page.
  bool is_mask;
  std::size_t block_width, block_height;
  std::size_t palette_hash = 0;
  /// What its own tags say of where it lies and of its no-data value. Empty if it has no such tags.
  std::string place;
  /// How many pages tifffile's description on this one speaks of. 0 without one.
  std::size_t pages_described;
};

}  // namespace clfilter::detail
