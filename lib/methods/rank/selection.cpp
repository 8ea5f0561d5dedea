// The method "network": any rank under a small footprint, by a selection network that is built for it
// (cl/rank/).

#include "methods/common/apron.hpp"
#include "methods/common/cpu_strips.hpp"
#include "methods/jobs.hpp"
#include "methods/profile.hpp"
#include "methods/rank/network.hpp"

namespace clfilter::detail {
namespace {

/// The lines of cl/rank/strip.cl.
struct KeyRings {
  KeyRings(const Target& target, Window window, int rows, const Shape& in) {
    const int vector = static_cast<int>(target.traits().vector_bytes);
    const int lines = (rows + window.height - 1) * window.depth;
    // They stay in the second cache. Long lines gain more by streaming than short ones by the first.
    const int vectors = std::max(std::min((128 << 10) / lines, 16 << 10) / vector, 1);
    lanes = vector / vector_key_size(in.type);
    widest = vectors * lanes;
    halo = (window.width - 1) * in.channels;
    pitch = vectors + static_cast<int>(divide_up(halo, lanes));
  }

  int lanes;
  int widest;  ///< The outputs of a line, and the samples that they need beyond themselves.
  int halo;
  int pitch;  ///< In vectors.
};

/// Either kind of job. Its rank counts from the least sample, or for a maximum from the greatest. Either way
/// NaN comes last.
class Selection {
 public:
  explicit Selection(const RankJob& job)
      : footprint_(job.rank.footprint),
        around_(job.rank.around),
        tables_(*job.rank.tables),
        rank_(static_cast<int>(job.rank.rank)),
        ranks_by_count_(job.rank.ranks_by_count()),
        in_(job.in),
        out_(job.out) {}
  explicit Selection(const ExtremeJob& job)
      : footprint_(job.extreme.footprint),
        around_(job.extreme.around),
        tables_(*job.extreme.tables),
        descending_(job.extreme.kind == Fold::Kind::maximum),
        in_(job.in),
        out_(job.out) {}

  Reason cannot() const {
    // Beyond these, working a network out takes long, and no device has room for it.
    constexpr int most_in_line = 64, most_pixels = 225, most_area = 400;
    const int most = is_line(footprint_.size()) ? most_in_line : most_pixels;
    if (footprint_.count() <= 2) return {"the footprint has fewer than 3 pixels"};
    if (footprint_.count() > most) return {"the footprint has more than # pixels", most};
    return around_.area() <= most_area ? Reason{} : Reason{"the window has more than # pixels", most_area};
  }

  Work work(const Target& target) const {
    const std::int64_t taps = footprint_.count();
    const int size_class = taps <= 9 ? 3 : taps <= 25 ? 5 : taps <= 64 ? 7 : 15;
    return {cat(rank_ == 0 ? "least-" : "median-", size_class, ranks_by_count_.empty() ? "-" : "-missing-",
                layout_name(in_.shape, out_.shape.type)),
            target.carrier_of(in_.shape.type),
            default_schedules(target, rank_ == 0 ? &Profile::extreme_networks : &Profile::rank_networks,
                              {.channels = in_.shape.channels, .taps = taps}),
            [&target, *this](const Schedule& schedule) { return source_for(target, schedule); }};
  }

  void launch(Lowering& lowering, const ScheduledProgram& program) const {
    const Shape& shape = out_.shape;
    const SampleType real = lowering.carrier_of(shape.type);
    const double work_each = 16.0 * static_cast<double>(footprint_.count());
    if (!program.schedule.uses_vectors) {
      const Apron apron(lowering, real, around_, program.schedule, in_, shape);
      return lowering.launch(program, Grid::over(out_, program.schedule, work_each),
                             apron.input().int32(around_.border.mode()).plane(out_));
    }
    const KeyRings rings(lowering, around_.window, program.schedule.rows, in_.shape);
    const CpuStrips strips(lowering, {shape.row_samples(), shape.height, shape.slices()},
                           {rings.halo + 1, around_.window.height}, rings.widest, rings.lanes, 256);
    const Grid grid{strips.across, strips.down,
                    work_each * static_cast<double>(shape.row_samples() * shape.height)};
    Arguments arguments = bordered_input(real, in_, around_.border).plane(out_);
    lowering.launch(program, grid.through(shape), arguments.int32(strips.width).int32(strips.height));
  }

 private:
  struct Network {
    std::size_t length;
    Constants steps;
  };

  const Network& network_for(const Schedule& schedule) const {
    const NetworkBlock block{schedule.cols, schedule.rows, in_.shape.channels};
    // The parts of a rectangle have one owner.
    const TableTag tag{TableTag::network,
                       {block.columns, block.rows, block.channels, around_.window.width,
                        around_.window.height, around_.window.depth}};
    return tables_.get(tag, [&] {
      const std::vector<NetworkStep> steps = make_network(footprint_, rank_, ranks_by_count_, block);
      return Network{steps.size(), Constants().set_rows("NETWORK", steps)};
    });
  }

  std::optional<ScheduledSource> source_for(const Target& target, const Schedule& given) const {
    const Schedule schedule = flattened_for(given, around_.window, out_.shape);
    if (schedule.pattern != Pattern::walk || schedule.cols > 8 || schedule.rows > 8 ||
        !schedule.suits({in_, out_}))
      return {};
    const Network& network = network_for(schedule);
    const Profile::Networks& limits = profile_of(target).networks;
    if (network.length >
        (in_.shape.type == SampleType::f64 ? limits.most_steps_for_doubles : limits.most_steps))
      return {};
    const Margins margins(around_, in_.shape.channels, schedule.pack(size_of(in_.shape.type)));
    ProgramSource source{"select_rank",
                         {"common/border.cl", "common/keys.cl", "rank/network.cl"},
                         window_constants(around_, margins, in_, out_)};
    source.constants.set("DESCENDING", descending_).add(network.steps);
    if (schedule.uses_vectors) {
      source.files.insert(source.files.end(), {"common/cells.cl", "common/cell_lines.cl", "rank/strip.cl"});
      source.constants.set("IS_SUM", false)
          .set("PITCH", KeyRings(target, around_.window, schedule.rows, in_.shape).pitch);
    } else {
      source.files.insert(source.files.end(), {"common/window.cl", "rank/walk.cl"});
    }
    return ScheduledSource{schedule, std::move(source)};
  }

  const Footprint& footprint_;
  const Neighbourhood& around_;
  const HostTables& tables_;
  int rank_ = 0;
  std::span<const std::int32_t> ranks_by_count_;
  bool descending_ = false;
  const Plane& in_;
  const Plane& out_;
};

Reason should_not_select_extreme(const Target& target, const ExtremeJob& job) {
  const Extreme& extreme = job.extreme;
  const Profile::Extremes& limits = profile_of(target).extremes;
  if (extreme.footprint.is_rectangle() && (extreme.is_part || !limits.networks_take_rectangles))
    return {"chords are faster for a rectangle"};
  if (is_best_with_z_down(extreme.around.window)) return {"the window has a depth and one row"};
  if (extreme.footprint.count() <= limits.most_network_pixels) return {};
  return {"chords are faster beyond # pixels", limits.most_network_pixels};
}

template <class Job>
Method<Job> network_method(Reason (*should_not)(const Target&, const Job&)) {
  return {.name = "network",
          .devices = Devices::with_programs,
          .cannot = [](const Target&, const Job& job) { return Selection(job).cannot(); },
          .should_not = should_not,
          .work = [](const Target& target, const Job& job) { return Selection(job).work(target); },
          .emit = [](Lowering& lowering, const Job& job,
                     const ScheduledProgram& program) { Selection(job).launch(lowering, program); }};
}

}  // namespace

Method<RankJob> network_rank_method() { return network_method<RankJob>(nullptr); }
Method<ExtremeJob> network_extreme_method() { return network_method<ExtremeJob>(should_not_select_extreme); }

}  // namespace clfilter::detail
