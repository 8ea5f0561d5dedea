// The phases of SRAD, which cl/srad/srad.cl describes, on a device and on the host.
#pragma once

#include "primitives/srad/statistics.hpp"

namespace clfilter::detail {

/// How a channel's samples become J, and come back. The members are in the order of cl/srad/srad.cl's tables.
struct SradScale {
  double is_exp, gain_in, gain_out, lowest, highest;
};

struct SradSetup {
  SampleType real;
  int channels;   ///< Of the planes that the phases get.
  int diffusing;  ///< The channels without alpha.
  bool is_volume;
  double rate;  ///< lambda over the number of neighbours
  Rect region;  ///< Where Q is measured, in each frame of the whole image. Its depth is not 0.

  bool has_missing;  ///< Programs then measure no Q by themselves.

  std::size_t region_pixels() const { return region.width * region.height * region.depth; }
  /// For a place in a PerChannel.
  bool diffuses(std::size_t channel) const { return static_cast<int>(channel % channels) < diffusing; }
  /// Each channel's Q from the moments of the region. That of alpha is 0.
  PerChannel<double> speckle_from(const PerChannel<Moments>& moments) const;
};

/// Each channel's Q: on the host or, where a program has measured it and so spared the host a wait, in a
/// table on the device.
struct Speckle {
  PerChannel<double> q{};
  std::shared_ptr<Buffer> table{};
};

class SradPhases : public Interface {
 public:
  virtual PerChannel<Range> survey(const Plane& in) = 0;
  virtual PerChannel<Moments> measure(const Plane& j, const Rect& area) = 0;
  /// With `next`, the planes are the whole image, and `next` gets the Q of the result.
  virtual void enter(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out,
                     Speckle* next) = 0;
  /// With `factor` times the Q of `speckle`. With `renew`, that then gets the Q of the result, as in enter().
  virtual void diffuse(Speckle& speckle, double factor, const Plane& in, const Plane& out, bool renew) = 0;
  virtual void leave(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out) = 0;
  virtual PerChannel<double> on_host(const Speckle& speckle, std::size_t frames) = 0;
};

std::unique_ptr<SradPhases> make_srad_on_host(Lowering& lowering, const SradSetup& setup);

/// 0, and 1 / n for the terms of the series of exp and log.
const std::array<double, 50>& series_inverses();

}  // namespace clfilter::detail
