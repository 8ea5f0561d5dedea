// The phases of SRAD, which cl/srad.cl describes, on a device and on the reference.
#pragma once

#include <array>

#include "operations/pass.hpp"

namespace clfilter::detail {

template <class T>
using PerChannel = std::array<T, 4>;

/// A NaN among the samples makes both ends NaN.
struct Range {
  void include(const Range& other);

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
};

/// How a channel's samples become J, and come back. The members are in the order of cl/srad.cl's tables.
struct SradScale {
  double is_exp, gain_in, gain_out, lowest, highest;
};

/// Exact sums over the whole parts of J, so that parts of an image can be added up in any order.
struct Moments {
  __extension__ using Huge = unsigned __int128;

  std::uint64_t sum = 0;
  Huge squares = 0;
};

void count_moments(ConstView j, PerChannel<Moments>& moments);
/// Q, with the bits that a device gives.
double speckle_of(const Moments& moments, std::uint64_t pixels, SampleType real);

struct SradSetup {
  SampleType real;
  int channels;
  int diffusing;  ///< The channels without alpha.
  double rate;    ///< lambda / 4
  std::uint64_t region_pixels;
};

/// Asks a phase to measure its output, for the Q of an iteration.
struct Tally {
  Rect region;  ///< In the plane. It may be empty.
  bool afresh;  ///< Whether this is the first band.
  std::int64_t iteration;
};

/// It keeps the Q of two iterations, because one is measured while the other is in use.
class SradWork : public Interface {
 public:
  virtual PerChannel<Range> survey(Session& session, const Plane& in) = 0;
  virtual void enter(Session& session, const PerChannel<SradScale>& scales, const Plane& in, const Plane& out,
                     const std::optional<Tally>& tally) = 0;
  /// With `factor` times the Q that is kept for `iteration`.
  virtual void diffuse(Session& session, std::int64_t iteration, double factor, const Plane& in,
                       const Plane& out, const std::optional<Tally>& tally) = 0;
  virtual void leave(Session& session, const PerChannel<SradScale>& scales, const Plane& in,
                     const Plane& out) = 0;
  virtual PerChannel<double> speckle(Session& session, std::int64_t iteration) = 0;
  /// For every iteration that is not measured.
  virtual void set_speckle(Session& session, const PerChannel<double>& q) = 0;
};

std::unique_ptr<SradWork> make_srad_programs(const SradSetup& setup);
std::unique_ptr<SradWork> make_srad_reference(const SradSetup& setup);

/// 0, and 1 / n for the terms of the series of exp and log.
std::vector<double> series_inverses();

}  // namespace clfilter::detail
