// What a TIFF's stored samples mean.
#pragma once

#include "files/inks.hpp"
#include "files/tiff/page.hpp"

namespace clfilter::detail {

/// Threads may share it.
class TiffSamples {
 public:
  /// For the handle's current page. A profile for CMYK is used up. In a hyperstack a palette is only a way to
  /// show the samples, and so is 0 as white.
  TiffSamples(const Tiff& tiff, const TiffPage& page, bool is_hyperstack, Metadata& metadata,
              Warnings& warnings);

  /// The page with each sample widened to whole bytes, and as it is after to_pixels().
  const Shape& stored() const { return stored_; }
  const Shape& shape() const { return shape_; }
  /// Whether those two are the same samples.
  bool are_pixels() const;

  /// From a block's row, with `each` samples a pixel, to every pixel of a stored row.
  void unpack(const std::byte* from, std::size_t pixels, int each, std::byte* to) const;
  /// One row.
  void to_pixels(const std::byte* from, std::byte* to) const;

 private:
  /// The stored value of white, and what samples are multiplied by.
  double white() const;
  double gain() const;
  /// So that it marks the same pixels after to_pixels().
  void convert_nodata(Metadata& metadata, Warnings& warnings);

  int bits_;
  Shape stored_, shape_;
  bool is_inverted_ = false, is_premultiplied_ = false;
  std::vector<std::array<std::uint8_t, 4>> palette_;
  std::optional<Inks> inks_;
};

}  // namespace clfilter::detail
