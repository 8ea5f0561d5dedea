#include "methods/common/apron.hpp"
#include "methods/profile.hpp"
#include "methods/srad/srad.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

// As in cl/srad/srad.cl and tally.cl.
constexpr std::size_t table_pattern = 32;
constexpr std::size_t tallies_a_channel = 3;
struct SradArea {
  std::uint64_t left, right;
  std::int32_t top, bottom, front, back;
};
static_assert(sizeof(SradArea) == 32);

/// An iteration reaches one pixel up and left, and two down and right.
const Neighbourhood diffusion_window{{4, 4}, {1, 1}, Border::clamp};

struct SradProgram {
  const char* entry;
  const char* file;
};

class SradPrograms final : public SradPhases {
 public:
  SradPrograms(Lowering& lowering, const SradSetup& setup) : lowering_(lowering), setup_(setup) {}

  PerChannel<Range> survey(const Plane& in) override {
    const std::vector<std::uint64_t> keys =
        read_tallies({"survey", "srad/survey.cl"}, in, Arguments(setup_.real).plane(in),
                     {0, 0, in.shape.width, in.shape.height, 0, in.shape.depth});
    PerChannel<Range> ranges(in.shape.frames * setup_.channels);
    for (std::size_t k = 0; k < keys.size(); k += tallies_a_channel) {
      if (keys[k] != 0)
        ranges[channel_of(k, keys.size() / in.shape.frames)].include(
            {-value_of(keys[k + 1]), value_of(keys[k])});
    }
    return ranges;
  }

  PerChannel<Moments> measure(const Plane& j, const Rect& area) override {
    const auto sums_of = [&](bool missing) {
      return read_tallies({"measure", "srad/measure.cl"}, j, Arguments(setup_.real).plane(j).int32(missing),
                          area);
    };
    const std::vector<std::uint64_t> sums = sums_of(false);
    const std::vector<std::uint64_t> missing =
        setup_.has_missing ? sums_of(true) : std::vector<std::uint64_t>(sums.size());
    PerChannel<Moments> moments(j.shape.frames * setup_.channels);
    for (std::size_t k = 0; k < sums.size(); k += tallies_a_channel)
      moments[channel_of(k, sums.size() / j.shape.frames)].include(
          {sums[k], sums[k + 1] + WideInteger(sums[k + 2]) * (std::uint64_t{1} << 32), missing[k]});
    return moments;
  }

  void enter(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out, Speckle* next) override {
    const ScheduledProgram program = program_for({"enter", "srad/enter.cl"}, in, out);
    const auto tables = upload_scales(scales);
    launch_measuring(program, out, Arguments(setup_.real).plane(in).plane(out).buffer(tables), next);
  }

  void diffuse(Speckle& speckle, double factor, const Plane& in, const Plane& out, bool renew) override {
    if (!speckle.table) {
      std::vector<double> tables;
      for (std::size_t first = 0; first < speckle.q.size(); first += setup_.channels)
        append_patterned(tables, [&](std::size_t c) { return speckle.q[first + c]; });
      speckle.table = lowering_.upload(tables, setup_.real);
    }
    const ScheduledProgram program =
        program_for({"diffuse", setup_.is_volume ? "srad/diffuse_volume.cl" : "srad/diffuse.cl"}, in, out,
                    cat(setup_.is_volume ? "srad-volume-" : "srad-", layout_name(in.shape, setup_.real)));
    const Apron apron(lowering_, setup_.real, diffusion_window, program.schedule, in, out.shape);
    Arguments arguments = apron.input().plane(out).buffer(speckle.table).real(factor).real(setup_.rate);
    launch_measuring(program, out, std::move(arguments), renew ? &speckle : nullptr);
  }

  void leave(const PerChannel<SradScale>& scales, const Plane& in, const Plane& out) override {
    const ScheduledProgram program = program_for({"leave", "srad/leave.cl"}, in, out);
    const auto tables = upload_scales(scales);
    lowering_.launch(program, Grid::over(out, program.schedule, 32),
                     Arguments(setup_.real).plane(in).plane(out).buffer(tables));
  }

  PerChannel<double> on_host(const Speckle& speckle, std::size_t frames) override {
    if (!speckle.table) return speckle.q;
    PerChannel<double> q;
    visit_real(setup_.real, [&]<class Real>(Real) {
      std::vector<Real> tables(frames * table_pattern);
      lowering_.read(*speckle.table, std::as_writable_bytes(std::span(tables)));
      for (std::size_t first = 0; first < tables.size(); first += table_pattern)
        std::copy_n(&tables[first], setup_.channels, std::back_inserter(q));
    });
    return q;
  }

 private:
  /// The place in a PerChannel that a tally belongs to.
  std::size_t channel_of(std::size_t tally, std::size_t tallies_a_frame) const {
    return tally / tallies_a_frame * setup_.channels + tally / tallies_a_channel % setup_.channels;
  }
  std::size_t count_tallies(const Grid& grid) const {
    return grid.groups() * setup_.channels * tallies_a_channel;
  }

  double value_of(std::uint64_t shifted_key) const {
    return visit_real(setup_.real, [&]<class Real>(Real) -> double {
      const auto key = static_cast<IntegerOf<Real>>(shifted_key ^ std::uint64_t{1} << 63);
      return std::bit_cast<Real>(key < 0 ? key ^ std::numeric_limits<IntegerOf<Real>>::max() : key);
    });
  }

  /// Adds a table with each channel's value, over and over.
  template <class ValueOf>
  void append_patterned(std::vector<double>& tables, ValueOf&& value_of_channel) const {
    for (std::size_t k = 0; k < table_pattern; ++k) tables.push_back(value_of_channel(k % setup_.channels));
  }

  std::shared_ptr<Buffer> upload_scales(const PerChannel<SradScale>& scales) const {
    std::vector<double> tables;
    for (std::size_t first = 0; first < scales.size(); first += setup_.channels) {
      for (const auto member : {&SradScale::is_exp, &SradScale::gain_in, &SradScale::gain_out,
                                &SradScale::lowest, &SradScale::highest})
        append_patterned(tables, [&](std::size_t c) { return scales[first + c].*member; });
    }
    return lowering_.upload(tables, setup_.real);
  }

  std::optional<ScheduledSource> source_for(const SradProgram& which, const Schedule& schedule,
                                            const Plane& in, const Plane& out) const {
    if (schedule.pattern != Pattern::walk || schedule.cols > 8) return {};
    if (schedule.group() * tallies_a_channel * sizeof(std::uint64_t) > lowering_.local_memory()) return {};
    const Margins margins(diffusion_window, setup_.channels, schedule.pack(size_of(setup_.real)));
    Constants constants = window_constants(diffusion_window, margins, in, out);
    constants.set("HAS_ALPHA", setup_.diffusing < setup_.channels)
        .set("PATTERN", table_pattern)
        .set("MISSING", setup_.has_missing);
    if (which.entry == std::string_view("enter") || which.entry == std::string_view("leave"))
      constants.set("INVERSES", series_inverses(), setup_.real == SampleType::f64);
    return ScheduledSource{
        schedule,
        {which.entry, {"common/window.cl", "srad/tally.cl", "srad/srad.cl", which.file}, constants}};
  }

  ScheduledProgram program_for(const SradProgram& which, const Plane& in, const Plane& out,
                               std::string work = "") const {
    const auto if_aligned = [&](const Schedule& schedule) {
      return schedule.suits({in, out}) ? source_for(which, schedule, in, out) : std::nullopt;
    };
    return lowering_.program_for(
        {std::move(work), setup_.real, default_schedules(lowering_, &Profile::srad), if_aligned});
  }

  /// Gives the buffer with each group's tallies of `area`.
  std::shared_ptr<Buffer> launch_tallied(const ScheduledProgram& program, const Grid& grid,
                                         Arguments arguments, const Rect& area) {
    auto tallies = lowering_.allocate(count_tallies(grid) * sizeof(std::uint64_t));
    const SradArea samples{area.x * setup_.channels,          (area.x + area.width) * setup_.channels,
                           static_cast<std::int32_t>(area.y), static_cast<std::int32_t>(area.y + area.height),
                           static_cast<std::int32_t>(area.z), static_cast<std::int32_t>(area.z + area.depth)};
    lowering_.launch(program, grid, arguments.value_of("Area", samples).buffer(tallies));
    return tallies;
  }

  std::vector<std::uint64_t> read_tallies(const SradProgram& which, const Plane& in, Arguments arguments,
                                          const Rect& area) {
    const ScheduledProgram program = program_for(which, in, in);
    const Grid grid = Grid::over(in, program.schedule, 8);
    const auto tallies = launch_tallied(program, grid, std::move(arguments), area);
    std::vector<std::uint64_t> values(count_tallies(grid));
    lowering_.read(*tallies, std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Launches a program that sums its result and, with `next`, another that makes Q of the sums.
  void launch_measuring(const ScheduledProgram& program, const Plane& out, Arguments arguments,
                        Speckle* next) {
    const Grid grid = Grid::over(out, program.schedule, 64);
    const auto tallies =
        launch_tallied(program, grid, std::move(arguments), next != nullptr ? setup_.region : Rect{});
    if (next == nullptr) return;

    // It is one group for each frame, of which only the size matters.
    const auto total_source = [&](const Schedule& schedule) {
      return source_for({"total", "srad/total.cl"}, schedule, out, out);
    };
    const ScheduledProgram total = lowering_.program_for(
        {"", setup_.real, default_schedules(lowering_, &Profile::srad_totals), total_source});
    if (!next->table) next->table = lowering_.allocate(grid.frames * table_pattern * size_of(setup_.real));
    Arguments sums = Arguments(setup_.real).buffer(tallies).int32(grid.groups() / grid.frames);
    lowering_.launch(total, {1, 1, 1, SIZE_MAX, 1, grid.frames},
                     sums.int64(setup_.region_pixels()).int32(setup_.diffusing).buffer(next->table));
  }

  Lowering& lowering_;
  const SradSetup& setup_;
};

}  // namespace

std::unique_ptr<SradPhases> make_srad_phases(Lowering& lowering, const SradSetup& setup) {
  if (lowering.is_host()) return make_srad_on_host(lowering, setup);
  return std::make_unique<SradPrograms>(lowering, setup);
}

}  // namespace clfilter::detail
