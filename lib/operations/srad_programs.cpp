#include "operations/apron.hpp"
#include "operations/arithmetic.hpp"
#include "operations/srad_work.hpp"

namespace clfilter::detail {
namespace {

enum class Phase { survey, enter, total, diffuse, leave };

constexpr std::size_t table_pattern = 32;
constexpr std::size_t tallies_a_channel = 3;

/// An iteration reaches one pixel up and left, and two down and right.
const Footprint diffusion_footprint{4, {1, 1}, Border::clamp};

class SradPrograms final : public SradWork {
 public:
  explicit SradPrograms(const SradSetup& setup) : setup_(setup) {}

  PerChannel<Range> survey(Session& session, const Plane& in) override {
    const Choice choice = choose(session, Phase::survey, in, in);
    const Grid grid = Grid::over(in, choice.schedule, 8);
    std::vector<std::uint64_t> keys(grid.across * grid.down * setup_.channels * tallies_a_channel);
    const auto tallies = session.allocate(keys.size() * sizeof(std::uint64_t));
    session.launch(choice, grid,
                   with_region(Arguments(setup_.real).plane(in), {0, 0, in.shape.width, in.shape.height})
                       .buffer(tallies));
    session.queue().read(*tallies, 0, std::as_writable_bytes(std::span(keys)));

    PerChannel<Range> ranges;
    for (std::size_t k = 0; k < keys.size(); k += tallies_a_channel) {
      if (keys[k] != 0)
        ranges[k / tallies_a_channel % setup_.channels].include({-value_of(keys[k + 1]), value_of(keys[k])});
    }
    return ranges;
  }

  void enter(Session& session, const PerChannel<SradScale>& scales, const Plane& in, const Plane& out,
             const std::optional<Tally>& tally) override {
    const Choice choice = choose(session, Phase::enter, in, out);
    const auto tables = upload_scales(session, scales);
    launch_tallied(session, choice, out, Arguments(setup_.real).plane(in).plane(out).buffer(tables), tally);
  }

  void diffuse(Session& session, std::int64_t iteration, double factor, const Plane& in, const Plane& out,
               const std::optional<Tally>& tally) override {
    const Choice choice = choose(session, Phase::diffuse, in, out);
    const Apron apron(session, setup_.real, diffusion_footprint, choice.schedule, in, out.shape);
    Arguments arguments =
        apron.input().plane(out).buffer(speckle_[iteration % 2]).real(factor).real(setup_.rate);
    launch_tallied(session, choice, out, std::move(arguments), tally);
  }

  void leave(Session& session, const PerChannel<SradScale>& scales, const Plane& in,
             const Plane& out) override {
    const Choice choice = choose(session, Phase::leave, in, out);
    const auto tables = upload_scales(session, scales);
    session.launch(choice, Grid::over(out, choice.schedule, 32),
                   Arguments(setup_.real).plane(in).plane(out).buffer(tables));
  }

  PerChannel<double> speckle(Session& session, std::int64_t iteration) override {
    return visit_real(setup_.real, [&]<class Real>(Real) {
      PerChannel<Real> q{};
      session.queue().read(*speckle_[iteration % 2], 0, std::as_writable_bytes(std::span(q)));
      return PerChannel<double>{q[0], q[1], q[2], q[3]};
    });
  }

  void set_speckle(Session& session, const PerChannel<double>& q) override {
    std::vector<double> table(table_pattern);
    for (std::size_t k = 0; k < table.size(); ++k) table[k] = q[k % setup_.channels];
    speckle_[0] = speckle_[1] = session.upload(table, setup_.real);
  }

 private:
  double value_of(std::uint64_t shifted_key) const {
    return visit_real(setup_.real, [&]<class Real>(Real) -> double {
      return from_key<Real>(static_cast<IntegerOf<Real>>(shifted_key ^ std::uint64_t{1} << 63));
    });
  }

  Arguments with_region(Arguments arguments, const Rect& region) const {
    arguments.int64(region.x * setup_.channels).int64((region.x + region.width) * setup_.channels);
    return arguments.int32(region.y).int32(region.y + region.height);
  }

  std::shared_ptr<Buffer> upload_scales(Session& session, const PerChannel<SradScale>& scales) const {
    std::vector<double> tables;
    for (const auto member : {&SradScale::is_exp, &SradScale::gain_in, &SradScale::gain_out,
                              &SradScale::lowest, &SradScale::highest}) {
      for (std::size_t k = 0; k < table_pattern; ++k) tables.push_back(scales[k % setup_.channels].*member);
    }
    return session.upload(tables, setup_.real);
  }

  Choice choose(Session& session, Phase phase, const Plane& in, const Plane& out) const {
    const auto variant = [&](const Schedule& schedule) -> std::optional<Variant> {
      if (schedule.method != Method::walk || schedule.cols > 8) return {};
      if (phase != Phase::total && !schedule.suits({in, out})) return {};
      if (schedule.group() * tallies_a_channel * sizeof(std::uint64_t) > session.local_memory()) return {};
      const Margins margins(diffusion_footprint, setup_.channels, schedule.pack(size_of(setup_.real)));
      Constants constants = window_constants(diffusion_footprint, margins, in, out);
      constants.set("PHASE", phase)
          .set("HAS_ALPHA", setup_.diffusing < setup_.channels)
          .set("PATTERN", table_pattern)
          .set("INVERSES", inverses_, setup_.real == SampleType::f64);
      return Variant{schedule, {"srad", {"window.cl", "tally.cl", "srad.cl"}, constants}};
    };
    if (phase == Phase::total)
      return session.choose(
          {"", setup_.real, {}, {"walk-4x4-64x4"}, {"walk-1x4-64x2", "walk-1x16-32x1"}, variant});
    const std::string name = phase == Phase::diffuse ? cat("srad-", layout_name(in.shape, setup_.real)) : "";
    return session.choose(
        {name, setup_.real, {"walk-vx16-64"}, {"walk-4x32-128x1"}, {"walk-1x16-32x1"}, variant});
  }

  void launch_tallied(Session& session, const Choice& choice, const Plane& out, Arguments arguments,
                      const std::optional<Tally>& tally) {
    const Grid grid = Grid::over(out, choice.schedule, 64);
    const std::size_t group_bytes = setup_.channels * tallies_a_channel * sizeof(std::uint64_t);
    const auto tallies = session.allocate(grid.across * grid.down * group_bytes);
    session.launch(choice, grid,
                   with_region(std::move(arguments), tally ? tally->region : Rect{}).buffer(tallies));
    if (!tally) return;

    if (!totals_) totals_ = session.allocate(group_bytes);
    auto& speckle = speckle_[tally->iteration % 2];
    if (!speckle) speckle = session.allocate(table_pattern * size_of(setup_.real));
    Arguments total = Arguments(setup_.real).buffer(tallies).int32(grid.across * grid.down).buffer(totals_);
    total.int32(tally->afresh).int64(setup_.region_pixels).int32(setup_.diffusing).buffer(speckle);
    session.launch(choose(session, Phase::total, out, out), {1, 1, 1}, total);
  }

  SradSetup setup_;
  std::vector<double> inverses_ = series_inverses();
  std::shared_ptr<Buffer> totals_;
  std::array<std::shared_ptr<Buffer>, 2> speckle_;
};

}  // namespace

std::unique_ptr<SradWork> make_srad_programs(const SradSetup& setup) {
  return std::make_unique<SradPrograms>(setup);
}

}  // namespace clfilter::detail
