#include "operations/arithmetic.hpp"
#include "operations/footprint.hpp"
#include "operations/srad_work.hpp"

namespace clfilter::detail {
namespace {

/// The leading 24 bits of a number above 0, and how many bits it has.
std::pair<std::int32_t, int> leading_bits(Moments::Huge n) {
  const auto high = static_cast<std::uint64_t>(n >> 64);
  const int length =
      high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(n));
  return {static_cast<std::int32_t>(length > 24 ? n >> (length - 24) : n << (24 - length)), length};
}

template <class Real>
Real exponential(Real x, const std::vector<double>& inverses) {
  Real sum = 1;
  for (int n = sizeof(Real) == 8 ? 19 : 11; n > 0; --n)
    sum = std::fma(x * static_cast<Real>(inverses[n]), sum, Real{1});
  return sum;
}

template <class Real>
Real logarithm(Real x, const std::vector<double>& inverses) {
  const Real z = quotient(x - 1, x + 1);
  Real sum = 0;
  for (int n = sizeof(Real) == 8 ? 24 : 10; n >= 0; --n)
    sum = std::fma(sum, z * z, static_cast<Real>(inverses[2 * n + 1]));
  return (z + z) * sum;
}

/// `at` points into lines that are `pitch` samples apart, and whose pixels have `step` samples.
template <class Real>
[[gnu::always_inline]] inline Real coefficient(const Real* at, Index step, Index pitch, Real q) {
  const Real j = *at;
  const Real north = at[-pitch] - j;
  const Real south = at[pitch] - j;
  const Real west = at[-step] - j;
  const Real east = at[step] - j;
  const Real s = std::fma(east, east, std::fma(west, west, std::fma(south, south, north * north)));
  const Real quarter = (north + south + west + east) * Real{0.25};
  const Real d = (j + quarter) * (j + quarter);
  const Real divisor = std::fma(q * q, d, std::fma(-quarter, quarter, std::fma(s, Real{0.5}, Real{0x1p-60})));
  const Real c = std::fma(q, q, q) * d * reciprocal(divisor);
  return c < 1 ? c : 1;
}

template <class Real>
CLFILTER_INLINE_FMA void diffuse_row(const Real* line, Index step, Index pitch,
                                     const PerChannel<Real>& speckle, Real rate, std::span<Real> results) {
  for (std::size_t x = 0; x < results.size(); ++x) {
    const Real* at = line + x;
    const Real q = speckle[x % step];
    Real flow = coefficient(at, step, pitch, q) * ((at[-pitch] - *at) + (at[-step] - *at));
    flow = std::fma(coefficient(at + pitch, step, pitch, q), at[pitch] - *at, flow);
    flow = std::fma(coefficient(at + step, step, pitch, q), at[step] - *at, flow);
    results[x] = std::max(std::min(Real{0}, *at), std::fma(rate, flow, *at));
  }
}

template <class Real>
class SradReference final : public SradWork {
 public:
  explicit SradReference(const SradSetup& setup) : setup_(setup) {}

  PerChannel<Range> survey(Session& session, const Plane& in) override {
    PerChannel<Range> ranges;
    visit(session, in, nullptr, [&](Real value, int channel) {
      ranges[channel].include({value, value});
      return value;
    });
    return ranges;
  }

  void enter(Session& session, const PerChannel<SradScale>& scales, const Plane& in, const Plane& out,
             const std::optional<Tally>& tally) override {
    visit(session, in, &out, [&](Real value, int channel) {
      const Real scaled = value * static_cast<Real>(scales[channel].gain_in);
      return scales[channel].is_exp != 0 ? exponential(scaled, inverses_) * Real{0x1p26} : scaled;
    });
    if (tally) measure(out, *tally);
  }

  void diffuse(Session& session, std::int64_t iteration, double factor, const Plane& in, const Plane& out,
               const std::optional<Tally>& tally) override {
    PerChannel<Real> q{};
    for (int c = 0; c < setup_.channels; ++c)
      q[c] = static_cast<Real>(speckle_[iteration % 2][c]) * static_cast<Real>(factor);
    const Index step = setup_.channels;
    const Index pitch = (piece_pixels + 3) * step;
    std::vector<Real> lines(4 * pitch);
    for_each_piece(in.shape, [&](const Rect& piece, double done) {
      for (Index t = 0; t < 4; ++t) {
        read_bordered(host_view(in), Border::clamp, static_cast<Index>(piece.x) - 1,
                      static_cast<Index>(piece.y) + t - 1, piece.width + 3, &lines[t * pitch]);
      }
      const std::span<Real> results(host_view(out).crop(piece).template row<Real>(0), piece.width * step);
      diffuse_row(&lines[pitch + step], step, pitch, q, static_cast<Real>(setup_.rate), results);
      session.advance(64.0 * static_cast<double>(results.size()), done);
    });
    if (tally) measure(out, *tally);
  }

  void leave(Session& session, const PerChannel<SradScale>& scales, const Plane& in,
             const Plane& out) override {
    visit(session, in, &out, [&](Real j, int channel) {
      const SradScale& scale = scales[channel];
      const Real value = (scale.is_exp != 0 ? logarithm(j * Real{0x1p-26}, inverses_) : j) *
                         static_cast<Real>(scale.gain_out);
      return std::min(static_cast<Real>(scale.highest), std::max(static_cast<Real>(scale.lowest), value));
    });
  }

  PerChannel<double> speckle(Session&, std::int64_t iteration) override { return speckle_[iteration % 2]; }
  void set_speckle(Session&, const PerChannel<double>& q) override { speckle_ = {q, q}; }

 private:
  /// Maps each sample through `map(value, channel)`.
  template <class Map>
  void visit(Session& session, const Plane& in, const Plane* out, Map&& map) const {
    std::vector<Real> values(piece_pixels * setup_.channels);
    for_each_piece(in.shape, [&](const Rect& piece, double done) {
      read_row(host_view(in).crop(piece), 0, values.data());
      for (std::size_t x = 0; x < piece.width * setup_.channels; ++x)
        values[x] = map(values[x], static_cast<int>(x % setup_.channels));
      if (out != nullptr) write_row(host_view(*out).crop(piece), 0, values.data());
      session.advance(64.0 * static_cast<double>(piece.width), done);
    });
  }

  void measure(const Plane& j, const Tally& tally) {
    if (tally.afresh) moments_ = {};
    if (tally.region.width != 0 && tally.region.height != 0)
      count_moments(host_view(j).crop(tally.region), moments_);
    for (int c = 0; c < setup_.diffusing; ++c) {
      speckle_[tally.iteration % 2][c] = speckle_of(moments_[c], setup_.region_pixels, setup_.real);
    }
  }

  SradSetup setup_;
  std::vector<double> inverses_ = series_inverses();
  PerChannel<Moments> moments_{};
  std::array<PerChannel<double>, 2> speckle_{};
};

}  // namespace

void Range::include(const Range& other) {
  if (std::isnan(other.low) || other.low < low) low = other.low;
  if (std::isnan(other.high) || other.high > high) high = other.high;
}

std::vector<double> series_inverses() {
  std::vector<double> inverses(50);
  for (std::size_t n = 1; n < inverses.size(); ++n) inverses[n] = 1 / static_cast<double>(n);
  return inverses;
}

void count_moments(ConstView j, PerChannel<Moments>& moments) {
  const Shape& shape = j.shape();
  visit_real(shape.type, [&]<class Real>(Real) {
    for (std::size_t y = 0; y < shape.height; ++y) {
      for (int channel = 0; channel < shape.channels; ++channel) {
        Moments& own = moments[channel];
        for (std::size_t x = channel; x < shape.row_samples(); x += shape.channels) {
          const auto whole = static_cast<std::uint64_t>(static_cast<std::int32_t>(j.row<Real>(y)[x]));
          own.sum += whole;
          own.squares += static_cast<Moments::Huge>(whole) * whole;
        }
      }
    }
  });
}

double speckle_of(const Moments& moments, std::uint64_t pixels, SampleType real) {
  const Moments::Huge square_of_sum = static_cast<Moments::Huge>(moments.sum) * moments.sum;
  const Moments::Huge spread = pixels * moments.squares - square_of_sum;
  if (moments.sum == 0 || spread == 0) return 0;
  const auto above = leading_bits(spread);
  const auto below = leading_bits(square_of_sum);
  return visit_real(real, [&]<class Real>(Real) -> double {
    const Real ratio = static_cast<Real>(above.first) * reciprocal(static_cast<Real>(below.first));
    return std::ldexp(ratio, std::clamp(above.second - below.second, -60, 30));
  });
}

std::unique_ptr<SradWork> make_srad_reference(const SradSetup& setup) {
  return visit_real(setup.real, [&]<class Real>(Real) -> std::unique_ptr<SradWork> {
    return std::make_unique<SradReference<Real>>(setup);
  });
}

}  // namespace clfilter::detail
