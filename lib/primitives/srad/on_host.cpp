#include <mutex>

#include "primitives/bordered.hpp"
#include "primitives/srad/phases.hpp"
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

template <class Real>
class SradOnHost final : public SradPhases {
 public:
  SradOnHost(Lowering& lowering, const SradSetup& setup) : lowering_(lowering), setup_(setup) {}

  PerChannel<Range> survey(const Plane& in) override {
    return gather<Range>(in, [&](Range& range, Real value) {
      if (!setup_.has_missing || !std::isnan(value)) range.include({value, value});
    });
  }

  PerChannel<Moments> measure(const Plane& j, const Rect& area) override {
    return gather<Moments>(j.crop(area), [](Moments& moments, Real value) {
      const std::uint64_t whole =
          std::isnan(value) ? 0 : static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
      moments.include({whole, whole * whole, std::isnan(value) ? 1U : 0U});
    });
  }

  void enter(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out, Speckle* next) override {
    map(in, out, [&](Real value, std::size_t channel) {
      const Real scaled = value * static_cast<Real>(scales[channel].gain_in);
      return scales[channel].is_exp != 0 ? exponential(scaled) * Real{0x1p26} : scaled;
    });
    if (next != nullptr) next->q = setup_.speckle_from(measure(out, setup_.region));
  }

  void diffuse(Speckle& speckle, double factor, const Plane& in, const Plane& out, bool renew) override {
    const Neighbourhood around{
        {4, 4, setup_.is_volume ? 4 : 1}, {1, 1, setup_.is_volume ? 1 : 0}, Border::clamp};
    struct Room {
      BorderedTile<Real> tile;
      Cells<Real> q, results;
    };
    lowering_.on_host("srad", [&](Host& host) {
      const View image = host_view(in);
      const View next = host_view(out);
      for_each_tile<
          Room>(&host, in.shape, {around.window, sizeof(Real), 128}, [&](Room& room, const Rect& area) {
        const std::size_t count = area.width * setup_.channels;
        Real* q = room.q.with_room_for(count);
        Real* results = room.results.with_room_for(count);
        for (std::size_t x = 0; x < count; ++x)
          q[x] = static_cast<Real>(speckle.q[area.frame * setup_.channels + x % setup_.channels]) *
                 static_cast<Real>(factor);
        room.tile.read(image, around, area);
        const Neighbours to{setup_.channels, room.tile.pitch, setup_.is_volume ? room.tile.slice_pitch : 0};
        for (std::size_t y = 0; y < area.height; ++y) {
          real_loops<Real>().diffuse(room.tile.row(y) + to.east + to.south + to.back, to, q,
                                     static_cast<Real>(setup_.rate), results, count);
          std::memcpy(start_of(next, area, y), results, count * sizeof(Real));
        }
      });
    });
    if (renew) speckle.q = setup_.speckle_from(measure(out, setup_.region));
  }

  void leave(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out) override {
    map(in, out, [&](Real j, std::size_t channel) {
      if (std::isnan(j)) return j;
      const SradScale& scale = scales[channel];
      const Real value =
          (scale.is_exp != 0 ? logarithm(j * Real{0x1p-26}) : j) * static_cast<Real>(scale.gain_out);
      return std::min(static_cast<Real>(scale.highest), std::max(static_cast<Real>(scale.lowest), value));
    });
  }

  PerChannel<double> on_host(const Speckle& speckle, std::size_t) override { return speckle.q; }

 private:
  /// Calls `body(values, piece)` on several threads, and writes what it leaves to `out`, if there is one.
  template <class Body>
  void for_each_row(const Plane& in, const Plane* out, Body&& body) const {
    lowering_.on_host("srad", [&](Host& host) {
      const View image = host_view(in);
      const View result = host_view(out != nullptr ? *out : in);
      share_pieces<Cells<Real>>(host, in.shape, 64, [&](Cells<Real>& cells, const Rect& piece) {
        const std::span values(cells.with_room_for(piece.width * setup_.channels),
                               piece.width * setup_.channels);
        real_loops<Real>().read(in.shape.type, start_of(image, piece), values.data(), values.size());
        body(values, piece);
        if (out != nullptr)
          real_loops<Real>().write(out->shape.type, values.data(), start_of(result, piece), values.size());
      });
    });
  }

  /// Each sample becomes `change(value, channel)`.
  template <class Change>
  void map(const Plane& in, const Plane& out, Change&& change) const {
    for_each_row(in, &out, [&](std::span<Real> values, const Rect& piece) {
      for (std::size_t x = 0; x < values.size(); ++x)
        values[x] = change(values[x], piece.frame * setup_.channels + x % setup_.channels);
    });
  }

  /// Calls `note(totals, value)` for each sample, with the totals of its channel.
  template <class Totals, class Note>
  PerChannel<Totals> gather(const Plane& in, Note&& note) const {
    PerChannel<Totals> all(in.shape.frames * setup_.channels);
    std::mutex mutex;
    for_each_row(in, nullptr, [&](std::span<Real> values, const Rect& piece) {
      for (int c = 0; c < setup_.channels; ++c) {
        Totals own;
        for (std::size_t x = c; x < values.size(); x += setup_.channels) note(own, values[x]);
        const std::scoped_lock lock(mutex);
        all[piece.frame * setup_.channels + c].include(own);
      }
    });
    return all;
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
