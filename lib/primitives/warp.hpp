// A warp takes each result from a position in its input, by a spline. cl/resample/warp_taps.cl has the
// arithmetic.
#pragma once

#include "graph/filter.hpp"
#include "values/resampling_code.hpp"

namespace clfilter::detail {

struct Spline {
  /// What becomes of a position before the first sample or after the last. It may stay, give the border's
  /// constant, or be folded into the image. `wrapped` takes the last sample for the first again, as SciPy's
  /// mode "wrap" does.
  enum class Beyond { stays, nowhere, clamped, mirrored, reflected, wrapped };

  /// What the taps beyond the image see. Where a position there is nowhere, those of others are mirrored.
  Border::Mode tap_border() const { return beyond == Beyond::nowhere ? Border::reflect101 : border.mode(); }

  int order;  ///< 0 to 5
  Border border;
  Beyond beyond = Beyond::stays;
};

/// Positions are limited to this size, and so are the images' sides.
constexpr double farthest_position = 0x1p29;

struct WarpSetup {
  /// The region of the input that a region of the output depends on.
  Region needs(const Region& results) const;
  /// Throws unless all positions are within the limit.
  void require_in_range() const;
  /// Multiply-adds for a sample, or their like.
  double work() const { return 200 + 40 * std::pow(spline.order + 1, axes); }

  Spline spline;
  Shape whole, result;  ///< All of the input and of the output.
  int axes;             ///< 3, or 2 if each slice is on its own, or 1 for a signal.
  /// From the index of a result to a position in the input.
  PixelMap matrix;
  /// Whether images hold the positions. The matrix then only has an offset, which is added to those.
  bool reads_positions;
};

struct WarpJob {
  /// What a program is told. The input's plane must hold what needs() gives.
  device_code::Warp parameters() const;

  const WarpSetup& setup;
  SampleType real;
  const Plane& in;
  std::span<const Plane> positions;  ///< One for each axis, or none.
  const Plane& out;
  const Placement& placement;
};

/// The input is of `real`.
void warp_on_host(Host& host, const WarpJob& job);

}  // namespace clfilter::detail
