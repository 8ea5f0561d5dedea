// What a TIFF's stored samples mean.
#pragma once

#include "files/inks.hpp"
#include "files/tiff/page.hpp"

namespace clfilter::detail {

/// Threads may share it.
class TiffSamples {
 public:
  /// For the handle's current page, whose other metadata has been read. A profile for CMYK is used up.
  TiffSamples(const Tiff& tiff, const TiffPage& page, PaletteUse palette_use, Metadata& metadata,
              Warnings& warnings);

  /// The page with each sample widened to whole bytes, and as it is after to_pixels().
  const Shape& stored() const { return stored_; }
  const Shape& shape() const { return shape_; }
  /// Whether those two are the same samples.
  bool are_pixels() const;

  /// The stored sample for a block that the file leaves out.
  double absent() const { return absent_; }

  /// From a block's row, with `each` samples a pixel, to every pixel of a stored row.
  void unpack(const std::byte* from, std::size_t pixels, int each, std::byte* to) const;
  /// One row.
  void to_pixels(const std::byte* from, std::byte* to) const;

 private:
  /// The stored value of white.
  double white() const;
  void take_palette(const Tiff& tiff, PaletteUse use, Metadata& metadata);
  /// So that it marks the same pixels after to_pixels().
  void convert_nodata(Metadata& metadata);

  int bits_;
  bool is_signed_;
  Shape stored_, shape_;
  bool is_inverted_ = false, is_premultiplied_ = false;
  double gain_ = 1;               ///< What samples are multiplied by.
  std::optional<double> nodata_;  ///< As it is stored.
  double absent_ = 0;
  std::vector<std::array<std::uint8_t, 4>> palette_;  ///< If the samples become its colours.
  std::optional<Inks> inks_;
};

}  // namespace clfilter::detail
