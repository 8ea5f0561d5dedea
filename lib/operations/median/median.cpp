// The median and other percentiles: by a selection network for a few pixels, and by sliding windows for more.

#include "operations/common/apron.hpp"
#include "operations/common/arithmetic.hpp"
#include "operations/common/declaring.hpp"
#include "operations/median/network.hpp"
#include "operations/median/sliding.hpp"

namespace clfilter::detail {
namespace {

/// The most that a block's networks may name, for the sake of the compiler's time.
constexpr std::size_t most_places = 4400;

constexpr Schedule vector_walk = Schedule::vector(Method::walk, 4, 64);
constexpr Schedule narrow_walk = Schedule::scalar(Method::walk, {1, 4}, {64, 2});
Schedules wide_walks() {
  return {Schedule::scalar(Method::walk, {4, 8}, {32, 4}), Schedule::scalar(Method::walk, {4, 4}, {64, 4}),
          Schedule::scalar(Method::walk, {4, 2}, {64, 2})};
}

std::shared_ptr<const MedianNetwork> network_for(const Footprint& footprint, std::int64_t rank) {
  const Window size = footprint.size();
  if (footprint.count() == 1 || footprint.count() > 64 || size.width * size.height > 256) return nullptr;
  if (footprint.is_rectangle() && rank == footprint.count() / 2) return MedianNetwork::kept_for(size);
  return std::make_shared<MedianNetwork>(footprint, rank);
}

/// What a rank filter is to find.
struct Ranking {
  Footprint footprint;
  Neighbourhood around;
  std::int64_t rank;
  SampleType real;
};

class RankFilter final : public Filter {
 public:
  RankFilter(const char* name, const Ranking& ranking, const SlidingRank& sliding,
             std::shared_ptr<const MedianNetwork> network)
      : Filter({.name = name,
                .halo = ranking.around.halo(),
                .scratch = network ? 0U : 3U,
                .fixed_bytes = network ? 0 : sliding.least_bytes()}),
        ranking_(ranking),
        sliding_(sliding),
        network_(std::move(network)) {}

  void run(const FilterCall& call) const override {
    if (call.session.on_reference()) {
      run_on_reference(call);
    } else if (!network_ || !try_network(call.session, call.in(), call.out)) {
      sliding_.run(call.session, call.in(), call.out);
    }
    keep_rim(call.session, ranking_.real, ranking_.around, call.in(), call.out);
  }

 private:
  void run_on_reference(const FilterCall& call) const {
    visit_real(ranking_.real, [&]<class Real>(Real) {
      std::vector<IntegerOf<Real>> keys(ranking_.footprint.count());
      reduce_windows<Real>(call.session, ranking_.footprint, ranking_.around, host_view(call.in()),
                           host_view(call.out), [&](const std::vector<Real>& seen) {
                             std::ranges::transform(seen, keys.begin(), to_key<Real>);
                             std::ranges::nth_element(keys, keys.begin() + ranking_.rank);
                             return from_key<Real>(keys[ranking_.rank]);
                           });
    });
  }

  std::optional<ScheduledSource> network_source(const Schedule& given, const Plane& in,
                                                const Plane& out) const {
    const Neighbourhood& around = ranking_.around;
    const Schedule schedule = around.window.height == 1 ? given.flattened() : given;
    if (schedule.method != Method::walk || !schedule.suits({in, out}) ||
        network_->exchanges.size() * schedule.rows * schedule.cols > most_places)
      return {};
    Constants all = window_constants(
        around, Margins(around, in.shape.channels, schedule.pack(size_of(in.shape.type))), in, out);
    all.set("NETWORK", network_->exchanges)
        .set("NETWORK_LENGTH", network_->exchanges.size())
        .set("NETWORK_RESULT", network_->result);
    return ScheduledSource{schedule,
                           {"median", {"common/border.cl", "common/window.cl", "median/network.cl"}, all}};
  }

  bool try_network(Session& session, const Plane& in, const Plane& out) const {
    const std::int64_t count = ranking_.footprint.count();
    const std::optional<ScheduledProgram> program = session.try_choose(
        {.name = cat("median-",
                     count <= 9    ? "3"
                     : count <= 25 ? "5"
                                   : "7",
                     "-", layout_name(in.shape, out.shape.type)),
         .real = ranking_.real,
         .on_cpus = {vector_walk},
         .on_large_gpus = wide_walks(),
         .anywhere = {narrow_walk},
         .source_for = [&](const Schedule& schedule) { return network_source(schedule, in, out); }});
    if (!program) return false;
    const Apron apron(session, ranking_.real, ranking_.around, program->schedule, in, out.shape);
    session.launch(*program, Grid::over(out, program->schedule, 16.0 * static_cast<double>(count)),
                   apron.input().plane(out));
    return true;
  }

  Ranking ranking_;
  SlidingRank sliding_;
  std::shared_ptr<const MedianNetwork> network_;
};

void add_rank_filter(GraphBuilder& builder, const char* name, const Settings& settings, double percent) {
  const Footprint footprint = footprint_in(settings);
  const Neighbourhood around =
      Neighbourhood::of(footprint.size(), footprint.anchor(), setting<Border>(settings, "border"));
  const std::int64_t rank =
      std::min(footprint.count() - 1,
               static_cast<std::int64_t>(static_cast<double>(footprint.count()) * percent / 100));
  builder.admit(around.border);
  builder.add(std::make_shared<RankFilter>(name, Ranking{footprint, around, rank, builder.real()},
                                           SlidingRank(footprint, around, rank, builder.real()),
                                           network_for(footprint, rank)),
              builder.result_type(builder.shape().type));
}

void check_rank_filter(const Settings& settings) { require_dense(footprint_in(settings).size()); }

}  // namespace

Descriptor describe_median() {
  using enum SampleType;
  Schedules schedules = wide_walks();
  schedules.insert(schedules.end(), {narrow_walk, vector_walk});
  return {
      {.name = "median",
       .option = "--median",
       .summary = "The median of each window",
       .argument = footprint_argument(),
       .options = {border_option(), anchor_option()},
       .checks = {{"3x3", with({{"size", "3"}}), rgb_first()},
                  {"large", with({{"size", "10x7"}}), {layout(u8, 1), layout(f32, 1)}},
                  {"tall", with({{"size", "2x35"}}), {layout(u16, 2), layout(f64, 1)}},
                  {"flat", with({{"size", "33x2"}}), {layout(u16, 1)}},
                  {"disk", with({{"size", "disk:20"}}), {layout(u16, 1)}}},
       .trials = {{.name = "3", .settings = with({{"size", "3"}}), .layouts = {layout(u8, 1)}, .rarity = 1},
                  {.name = "5", .settings = with({{"size", "5"}}), .layouts = {layout(u8, 1)}, .rarity = 1}}},
      [](GraphBuilder& builder, const Settings& settings) {
        add_rank_filter(builder, "median", settings, 50);
      },
      check_rank_filter,
      schedules};
}

Descriptor describe_percentile() {
  using enum SampleType;
  return {
      {.name = "percentile",
       .option = "--percentile",
       .summary = "A percentile of each window",
       .formula = "Of the n values in order, the one at index min(n - 1, floor(n * percent / 100))",
       .argument = footprint_argument(),
       .options = {{"percent", Kind::number, "P", "Which percentile", "50", {.lowest = 0, .highest = 100}},
                   border_option(),
                   anchor_option()},
       .checks = {{"cross", with({{"size", "cross:2"}, {"percent", 80.0}}), {layout(u8, 3)}},
                  {"diamond", with({{"size", "diamond:7"}, {"percent", 10.0}}), {layout(f32, 1)}}}},
      [](GraphBuilder& builder, const Settings& settings) {
        add_rank_filter(builder, "percentile", settings, setting<double>(settings, "percent"));
      },
      check_rank_filter};
}

}  // namespace clfilter::detail
