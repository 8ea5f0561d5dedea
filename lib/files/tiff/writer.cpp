// Writes a TIFF page by page, as its rows come.

#include "files/tiff/page_writer.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

class TiffEncoder final : public Encoder {
 public:
  explicit TiffEncoder(const EncoderSetup& setup) : shape_(setup.shape), pages_(setup) {
    grain = shape_.slices() > 1 || pages_.channel_pages() > 1 ? shape_.height
                                                              : std::min(shape_.height, pages_.piece_rows());
    // ImageJ reads a plain stack as one block, so room is made for that, and the directories follow it.
    if (!pages_.may_be_one_block()) return;
    next_plain_strip_ = setup.output.size();
    setup.output.write_at(*next_plain_strip_ + round_up(shape_.bytes(), 2) - 1, std::array{std::byte{0}});
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    std::vector<TiffPiece> pieces;
    for (std::size_t done = 0; done < rows; done += shape_.height) {
      const ConstView part(
          from + done * shape_.row_bytes(),
          {shape_.width, std::min(rows - done, shape_.height), shape_.channels, shape_.type});
      pages_.add_pieces(pieces, part, (first + done) % shape_.height, false);
      if (pages_.mask_shape()) keep_mask_of(part, first);
    }
    pages_.pack(pieces);
    write_pieces(pieces, shape_);
    if (const auto mask = pages_.mask_shape(); mask && first + rows == shape_.height)
      write_pieces(of_mask_, *mask);
  }

 private:
  /// Its page follows the image's, so its pieces wait, packed.
  void keep_mask_of(ConstView rows, std::size_t top) {
    const Image mask = pages_.mask_of(rows, top);
    const std::size_t before = of_mask_.size();
    pages_.add_pieces(of_mask_, mask.view(), top, true);
    pages_.pack(std::span(of_mask_).subspan(before));
  }

  void write_pieces(std::span<const TiffPiece> pieces, const Shape& shape) {
    for (const TiffPiece& piece : pieces) {
      if (piece.number == 0) pages_.begin_page(shape, piece.is_of_mask);
      pages_.tiff.next_place = next_plain_strip_;
      pages_.write_piece(piece.number, piece.bytes());
      pages_.tiff.next_place.reset();
      if (next_plain_strip_) *next_plain_strip_ += piece.bytes().size();
      if (piece.number + 1 == pages_.pieces_in_page(shape)) pages_.end_page();
    }
  }

  const Shape& shape_;
  TiffPageWriter pages_;
  std::vector<TiffPiece> of_mask_;
  std::optional<std::size_t> next_plain_strip_;  ///< Its place, where all pixels lie in one block.
};

}  // namespace

std::unique_ptr<Encoder> make_tiff_encoder(const EncoderSetup& setup) {
  return std::make_unique<TiffEncoder>(setup);
}

}  // namespace clfilter::detail
