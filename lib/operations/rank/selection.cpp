#include "operations/rank/selection.hpp"

#include <map>
#include <mutex>

#include "operations/common/apron.hpp"
#include "operations/common/cpu_strips.hpp"
#include "operations/rank/network.hpp"

namespace clfilter::detail {
namespace {

constexpr Schedule tall_vectors = Schedule::vector(Method::walk, 4, 64);
constexpr Schedule block_4x8 = Schedule::scalar(Method::walk, {4, 8}, {32, 4});
constexpr Schedule block_4x4 = Schedule::scalar(Method::walk, {4, 4}, {64, 4});
constexpr Schedule block_4x2 = Schedule::scalar(Method::walk, {4, 2}, {64, 2});
constexpr Schedule block_1x4 = Schedule::scalar(Method::walk, {1, 4}, {64, 2});

/// A longer network takes seconds to build, and on a lean device no longer fits the registers.
std::size_t most_steps(const Session& session, const Schedule& schedule, SampleType type) {
  if (!schedule.uses_vectors) return session.traits().lean ? 1000 : 8000;
  // Before AVX-512, the minimum of 64-bit keys takes two instructions, and sliding windows win earlier.
  return type == SampleType::f64 && session.traits().vector_bytes < 64 ? 3500 : 6500;
}

/// As measured on an NVIDIA H100.
Schedules large_gpu_blocks(std::int64_t taps, int rank, int channels) {
  if (taps <= 27 || (rank == 0 && channels == 1)) return {block_4x8};
  if (taps <= 49) return {block_4x4};
  return {channels <= 2 ? block_4x2 : block_1x4};
}

/// The lines of cl/rank/strip.cl.
struct KeyRings {
  KeyRings(const Session& session, Window window, int rows, const Shape& in) {
    const int vector = static_cast<int>(session.traits().vector_bytes);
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
  const Schedule schedule = flattened_for(given, around_.window, out.shape);
  if (schedule.method != Method::walk || schedule.cols > 8 || schedule.rows > 8 || !schedule.suits({in, out}))
    return {};
  const Network& network = network_for(schedule, in.shape.channels);
  if (network.length > most_steps(session, schedule, in.shape.type)) return {};
  const Margins margins(around_, in.shape.channels, schedule.pack(size_of(in.shape.type)));
  ProgramSource source{"select_rank",
                       {"common/border.cl", "common/keys.cl", "rank/network.cl"},
                       window_constants(around_, margins, in, out)};
  source.constants.set("DESCENDING", descending_).add(network.steps);
  if (schedule.uses_vectors) {
    source.files.insert(source.files.end(), {"common/cells.cl", "common/cell_lines.cl", "rank/strip.cl"});
    source.constants.set("IS_SUM", false)
        .set("PITCH", KeyRings(session, around_.window, schedule.rows, in.shape).pitch);
  } else {
    source.files.insert(source.files.end(), {"common/window.cl", "rank/walk.cl"});
  }
  return ScheduledSource{schedule, std::move(source)};
}

void Selection::launch_strips(Session& session, const ScheduledProgram& program, const Plane& in,
                              const Plane& out) const {
  const Shape& shape = out.shape;
  const KeyRings rings(session, around_.window, program.schedule.rows, in.shape);
  const CpuStrips strips(session, {shape.row_samples(), shape.height, shape.slices()},
                         {rings.halo + 1, around_.window.height}, rings.widest, rings.lanes, 256);
  const Grid grid{strips.across, strips.down,
                  work_each_sample() * static_cast<double>(shape.row_samples() * shape.height)};
  Arguments arguments = bordered_input(session.carrier_of(shape.type), in, around_.border).plane(out);
  session.launch(program, grid.through(shape), arguments.int32(strips.width).int32(strips.height));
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
  if (program->schedule.uses_vectors) {
    launch_strips(session, *program, in, out);
  } else {
    const Apron apron(session, real, around_, program->schedule, in, out.shape);
    session.launch(*program, Grid::over(out, program->schedule, work_each_sample()),
                   apron.input().int32(around_.border.mode()).plane(out));
  }
  return true;
}

}  // namespace clfilter::detail
