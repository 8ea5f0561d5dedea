#include "operations/rank/selection.hpp"

#include <map>
#include <mutex>

#include "operations/common/apron.hpp"
#include "operations/rank/network.hpp"

namespace clfilter::detail {
namespace {

constexpr Schedule tall_vectors = Schedule::vector(Method::walk, 4, 64);
constexpr Schedule block_4x8 = Schedule::scalar(Method::walk, {4, 8}, {32, 4});
constexpr Schedule block_4x4 = Schedule::scalar(Method::walk, {4, 4}, {64, 4});
constexpr Schedule block_4x2 = Schedule::scalar(Method::walk, {4, 2}, {64, 2});
constexpr Schedule block_1x4 = Schedule::scalar(Method::walk, {1, 4}, {64, 2});

/// A longer network takes seconds to build, and on a lean device no longer fits the registers.
std::size_t most_steps(const Session& session, const Schedule& schedule) {
  return schedule.uses_vectors ? 6500 : session.traits().lean ? 1000 : 8000;
}

/// As measured on an NVIDIA H100.
Schedules large_gpu_blocks(std::int64_t taps, int rank, int channels) {
  if (taps <= 27 || (rank == 0 && channels == 1)) return {block_4x8};
  if (taps <= 49) return {block_4x4};
  return {channels <= 2 ? block_4x2 : block_1x4};
}

}  // namespace

struct Selection::Networks {
  std::mutex mutex;
  std::map<NetworkBlock, Network> by_block;
};

Selection::Selection(const Footprint& footprint, const Neighbourhood& around, std::int64_t rank,
                     bool descending)
    : footprint_(footprint),
      around_(around),
      rank_(static_cast<int>(rank)),
      descending_(descending),
      networks_(std::make_shared<Networks>()) {}

bool Selection::may_take(const Footprint& footprint) {
  const std::int64_t area = area_of(footprint.size());
  return footprint.count() > 2 && footprint.count() <= (is_line(footprint.size()) ? 64 : 225) && area <= 400;
}

Schedules Selection::schedules() { return {block_4x8, block_4x4, block_4x2, block_1x4, tall_vectors}; }

const Selection::Network& Selection::network_for(const Schedule& schedule, int channels) const {
  const NetworkBlock block{schedule.cols, schedule.rows, channels};
  const std::scoped_lock lock(networks_->mutex);
  if (!networks_->by_block.contains(block)) {
    const std::vector<NetworkStep> steps = make_network(footprint_, rank_, block);

    networks_->by_block.emplace(block, Network{steps.size(), Constants().set_rows("NETWORK", steps)});
  }
  return networks_->by_block.at(block);
}

std::optional<ScheduledSource> Selection::source_for(const Session& session, const Schedule& given,
                                                     const Plane& in, const Plane& out) const {
  const Schedule schedule = around_.window.height == 1 || is_long_row(out.shape) ? given.flattened() : given;
  if (schedule.method != Method::walk || schedule.cols > 8 || schedule.rows > 8 || !schedule.suits({in, out}))
    return {};
  const Network& network = network_for(schedule, in.shape.channels);
  if (network.length > most_steps(session, schedule)) return {};
  const Margins margins(around_, in.shape.channels, schedule.pack(size_of(in.shape.type)));
  Constants constants = window_constants(around_, margins, in, out).set("DESCENDING", descending_);
  return ScheduledSource{schedule,
                         {"select_rank",
                          {"common/border.cl", "common/window.cl", "common/keys.cl", "rank/network.cl"},
                          std::move(constants.add(network.steps))}};
}

bool Selection::try_run(Session& session, const Plane& in, const Plane& out) const {
  const std::int64_t taps = footprint_.count();
  const SampleType real = session.carrier_of(in.shape.type);
  const std::string size_class = taps <= 9 ? "3" : taps <= 25 ? "5" : taps <= 64 ? "7" : "15";
  const std::optional<ScheduledProgram> program = session.try_choose(
      {.name = cat(rank_ == 0 ? "least-" : "median-", size_class, "-", layout_name(in.shape, out.shape.type)),
       .real = real,
       .on_cpus = {tall_vectors},
       .on_large_gpus =
           session.uses_vectors() ? Schedules{} : large_gpu_blocks(taps, rank_, in.shape.channels),
       .anywhere = session.uses_vectors() ? Schedules{} : Schedules{block_1x4},
       .source_for = [&](const Schedule& schedule) { return source_for(session, schedule, in, out); }});
  if (!program) return false;
  // A vector holds more keys of narrow integers than it does samples as reals.
  Schedule of_keys = program->schedule;
  if (of_keys.uses_vectors && is_integer(in.shape.type))
    of_keys.lanes *= static_cast<int>(4 / size_of(in.shape.type));
  const Apron apron(session, real, around_, of_keys, in, out.shape);
  session.launch(*program, Grid::over(out, program->schedule, 16.0 * static_cast<double>(taps)),
                 apron.input().int32(around_.border.mode()).plane(out));
  return true;
}

}  // namespace clfilter::detail
