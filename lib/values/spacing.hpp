// The size of a pixel, and lengths that are written with a unit.
#pragma once

#include <clfilter/metadata.hpp>

#include <string_view>

#include "values/pixel_map.hpp"

namespace clfilter::detail {

struct Spacing {
  /// From a stack's description or a map's transform.
  static Spacing of(const Metadata& metadata);
  /// Reads "0.5um", "0.1x0.1x0.4um" or "30x30".
  static Spacing parse(std::string_view text);

  /// For an image whose pixels lie at `to_source` in this one's.
  Spacing under(const PixelMap& to_source) const;
  /// The length, the area or the volume of a pixel, along the first so many axes. It is less than the product
  /// of the sizes where the grid is sheared, and 0 if it is not known.
  double size_of_pixel(std::size_t axes) const;
  bool operator==(const Spacing&) const = default;

  PixelMap::Point sizes{};  ///< Along X, Y and Z. 0 where one is not known.
  std::string unit{};       ///< Empty where the caller has given sizes in whatever unit the steps use.
  /// A vector of length 1 along each axis. Only the angles between them count.
  std::array<PixelMap::Point, 3> directions{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

/// One number, or one for each axis with 'x' between them.
struct Lengths {
  /// A unit at the end holds for all. Nothing if the text is no such list.
  static std::optional<Lengths> parse(std::string_view text);

  std::vector<double> values{};
  std::string unit{};  ///< Empty for pixels.
};

}  // namespace clfilter::detail
