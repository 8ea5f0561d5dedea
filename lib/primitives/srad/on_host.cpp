#include "primitives/srad/phases.hpp"
#include "primitives/window.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
Real exponential(Real x) {
  const auto& inverses = series_inverses();
  Real sum = 1;
  for (int n = sizeof(Real) == 8 ? 19 : 11; n > 0; --n)
    sum = std::fma(x * static_cast<Real>(inverses[n]), sum, Real{1});
  return sum;
}

template <class Real>
Real logarithm(Real x) {
  const auto& inverses = series_inverses();
  const Real z = quotient(x - 1, x + 1);
  Real sum = 0;
  for (int n = sizeof(Real) == 8 ? 24 : 10; n >= 0; --n)
    sum = std::fma(sum, z * z, static_cast<Real>(inverses[2 * n + 1]));
  return (z + z) * sum;
}

/// The samples from one to its neighbours along X, Y and Z. The last is 0 in a flat image.
struct Neighbours {
  Index east, south, back;
};

/// Nothing flows to or from a NaN, which only an image with missing samples has.
template <class Real>
[[gnu::always_inline]] inline Real step_to(const Real* at, Index offset) {
  const Real difference = at[offset] - *at;
  return std::isnan(difference) ? 0 : difference;
}

template <class Real>
[[gnu::always_inline]] inline Real coefficient(const Real* at, const Neighbours& to, Real q) {
  const Real j = *at;
  const Real north = step_to(at, -to.south);
  const Real south = step_to(at, to.south);
  const Real west = step_to(at, -to.east);
  const Real east = step_to(at, to.east);
  const Real front = step_to(at, -to.back);
  const Real back = step_to(at, to.back);
  const Real in_slice = std::fma(east, east, std::fma(west, west, std::fma(south, south, north * north)));
  const Real s = std::fma(back, back, std::fma(front, front, in_slice));
  const Real one_nth = Real{1} / (to.back != 0 ? 6 : 4);
  const Real mean = (north + south + west + east + front + back) * one_nth;
  const Real d = (j + mean) * (j + mean);
  const Real divisor = std::fma(q * q, d, std::fma(-mean, mean, std::fma(s, 2 * one_nth, Real{0x1p-60})));
  const Real c = std::fma(q, q, q) * d * reciprocal(divisor);
  return c < 1 ? c : 1;
}

template <class Real>
CLFILTER_INLINE_FMA void diffuse_row(const Real* line, const Neighbours& to, const Real* speckle, Real rate,
                                     std::span<Real> results) {
  for (std::size_t x = 0; x < results.size(); ++x) {
    const Real* at = line + x;
    const Real q = speckle[x % to.east];
    Real flow =
        coefficient(at, to, q) * (step_to(at, -to.south) + step_to(at, -to.east) + step_to(at, -to.back));
    flow = std::fma(coefficient(at + to.south, to, q), step_to(at, to.south), flow);
    flow = std::fma(coefficient(at + to.east, to, q), step_to(at, to.east), flow);
    if (to.back != 0) flow = std::fma(coefficient(at + to.back, to, q), step_to(at, to.back), flow);
    results[x] = std::isnan(*at) ? *at : std::max(std::min(Real{0}, *at), std::fma(rate, flow, *at));
  }
}

template <class Real>
class SradOnHost final : public SradPhases {
 public:
  SradOnHost(Lowering& lowering, const SradSetup& setup) : lowering_(lowering), setup_(setup) {}

  PerChannel<Range> survey(const Plane& in) override {
    PerChannel<Range> ranges(in.shape.frames * setup_.channels);
    visit(in, nullptr, [&](Real value, std::size_t channel) {
      if (!setup_.has_missing || !std::isnan(value)) ranges[channel].include({value, value});
      return value;
    });
    return ranges;
  }

  PerChannel<Moments> measure(const Plane& j, const Rect& area) override {
    PerChannel<Moments> moments(j.shape.frames * setup_.channels);
    visit(j.crop(area), nullptr, [&](Real value, std::size_t channel) {
      const std::uint64_t whole =
          std::isnan(value) ? 0 : static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
      moments[channel].include({whole, whole * whole, std::isnan(value) ? 1U : 0U});
      return value;
    });
    return moments;
  }

  void enter(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out, Speckle* next) override {
    visit(in, &out, [&](Real value, std::size_t channel) {
      const Real scaled = value * static_cast<Real>(scales[channel].gain_in);
      return scales[channel].is_exp != 0 ? exponential(scaled) * Real{0x1p26} : scaled;
    });
    if (next != nullptr) next->q = setup_.speckle_from(measure(out, setup_.region));
  }

  void diffuse(Speckle& speckle, double factor, const Plane& in, const Plane& out, bool renew) override {
    PerChannel<Real> q;
    for (const double each : speckle.q) q.push_back(static_cast<Real>(each) * static_cast<Real>(factor));
    const Index pitch = (piece_pixels + 3) * setup_.channels;
    const Neighbours to{setup_.channels, pitch, setup_.is_volume ? 4 * pitch : 0};
    const Neighbourhood around{
        {4, 4, setup_.is_volume ? 4 : 1}, {1, 1, setup_.is_volume ? 1 : 0}, Border::clamp};
    std::vector<Real> lines(4 * pitch * around.window.depth);
    each_piece(in.shape, [&](const Rect& piece, double done, Progress& progress) {
      for (Index t = 0; t * pitch < std::ssize(lines); ++t)
        read_bordered(host_view(in), Border::clamp, Spot::in_window(piece, around, t % 4, t / 4),
                      piece.width + 3, &lines[t * pitch]);
      const std::span<Real> results(host_view(out).crop(piece).template row<Real>(0),
                                    piece.width * setup_.channels);
      diffuse_row(&lines[to.east + to.south + to.back], to, &q[piece.frame * setup_.channels],
                  static_cast<Real>(setup_.rate), results);
      progress.advance(64.0 * static_cast<double>(results.size()), done);
    });
    if (renew) speckle.q = setup_.speckle_from(measure(out, setup_.region));
  }

  void leave(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out) override {
    visit(in, &out, [&](Real j, std::size_t channel) {
      if (std::isnan(j)) return j;
      const SradScale& scale = scales[channel];
      const Real value =
          (scale.is_exp != 0 ? logarithm(j * Real{0x1p-26}) : j) * static_cast<Real>(scale.gain_out);
      return std::min(static_cast<Real>(scale.highest), std::max(static_cast<Real>(scale.lowest), value));
    });
  }

  PerChannel<double> on_host(const Speckle& speckle, std::size_t) override { return speckle.q; }

 private:
  template <class Body>
  void each_piece(const Shape& shape, Body&& body) const {
    lowering_.on_host("srad", [&](Progress& progress) {
      for_each_piece(shape, [&](const Rect& piece, double done) { body(piece, done, progress); });
    });
  }

  /// Maps each sample through `map(value, channel)`.
  template <class Map>
  void visit(const Plane& in, const Plane* out, Map&& map) const {
    std::vector<Real> values(piece_pixels * setup_.channels);
    each_piece(in.shape, [&](const Rect& piece, double done, Progress& progress) {
      read_row(host_view(in).crop(piece), 0, values.data());
      for (std::size_t x = 0; x < piece.width * setup_.channels; ++x)
        values[x] = map(values[x], piece.frame * setup_.channels + x % setup_.channels);
      if (out != nullptr) write_row(host_view(*out).crop(piece), 0, values.data());
      progress.advance(64.0 * static_cast<double>(piece.width), done);
    });
  }

  Lowering& lowering_;
  const SradSetup& setup_;
};

}  // namespace

const std::array<double, 50>& series_inverses() {
  static constexpr auto inverses = [] {
    std::array<double, 50> all{};
    for (std::size_t n = 1; n < all.size(); ++n) all[n] = 1 / static_cast<double>(n);
    return all;
  }();
  return inverses;
}

PerChannel<double> SradSetup::speckle_from(const PerChannel<Moments>& moments) const {
  PerChannel<double> q(moments.size());
  for (std::size_t c = 0; c < q.size(); ++c)
    q[c] = diffuses(c) ? speckle_of(moments[c], region_pixels() - moments[c].missing.low, real) : 0;
  return q;
}

std::unique_ptr<SradPhases> make_srad_on_host(Lowering& lowering, const SradSetup& setup) {
  return visit_real(setup.real, [&]<class Real>(Real) -> std::unique_ptr<SradPhases> {
    return std::make_unique<SradOnHost<Real>>(lowering, setup);
  });
}

}  // namespace clfilter::detail
