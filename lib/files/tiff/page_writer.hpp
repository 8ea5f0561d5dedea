// The pages of a TIFF that is being written: their tags, and their strips or tiles.
#pragma once

#include "files/tiff/handle.hpp"
#include "files/tiff/stack.hpp"

namespace clfilter::detail {

/// A strip or a tile.
struct TiffPiece {
  ConstView pixels;
  std::size_t number;   ///< In its page.
  std::size_t channel;  ///< Where each has a page of its own.
  bool is_of_mask;
  std::string packed{};

  /// Pixels that need no packing are written from where they are.
  Bytes bytes() const {
    return packed.empty() ? Bytes(pixels.row(0), pixels.shape().bytes()) : as_bytes(packed);
  }
};

class TiffPageWriter {
 public:
  explicit TiffPageWriter(const EncoderSetup& setup);

  /// Cuts up rows of one slice, which start at `top`, a multiple of piece_rows(). A mask's rows are bool, and
  /// true where a pixel is there.
  void add_pieces(std::vector<TiffPiece>& pieces, ConstView rows, std::size_t top, bool is_mask) const;
  /// Cores share this work.
  void pack(std::span<TiffPiece> pieces) const;

  /// Sets the tags of a page. One that is smaller than the image is an overview.
  void begin_page(const Shape& shape, bool is_mask);
  void write_piece(std::size_t number, Bytes bytes);
  void end_page() { tiff.check(TIFFWriteDirectory(tiff) != 0); }

  std::size_t piece_rows() const { return piece_rows_; }
  std::size_t pieces_in_page(const Shape& shape) const;
  std::size_t channel_pages() const { return channel_pages_; }
  /// Whether the samples of all pages can lie in one block, as they are.
  bool may_be_one_block() const;

  /// The shape of the mask that GDAL needs beside the image, if it needs one.
  std::optional<Shape> mask_shape() const;
  /// The mask for these rows of the image, which start at `top`.
  Image mask_of(ConstView rows, std::size_t top) const;

 private:
  std::string packed(const TiffPiece& piece) const;
  void set_layout(const Shape& shape, std::size_t samples, std::size_t photometric, int compression);
  void set_palette(const Palette& palette);
  void set_colours(const Shape& shape);

  const EncoderSetup& setup_;
  WrittenStack stack_;
  std::size_t tile_;  ///< 0 for strips.
  int compression_;
  std::size_t channel_pages_, piece_rows_;
  bool has_begun_ = false;

 public:
  Tiff tiff;
};

}  // namespace clfilter::detail
