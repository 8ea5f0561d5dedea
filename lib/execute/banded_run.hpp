// Runs graphs from host memory to host memory, within a share of the device's memory.
#pragma once

#include <clfilter/error.hpp>

#include "execute/bands.hpp"
#include "execute/inputs.hpp"
#include "execute/monitor.hpp"
#include "graph/passes.hpp"

namespace clfilter::detail {

/// What a pass needs on the device while it measures: its first node.
inline Graph measuring_part(const Pass& pass) {
  return {pass.graph.real, pass.graph.inputs, {pass.graph.nodes[0]}};
}

/// In all of these, `out` is apart from the inputs.
class BandedRun {
 public:
  /// A band of this size stays in a CPU's cache, and on a GPU hides its transfers behind those of others.
  static constexpr std::size_t comfortable_bytes = std::size_t{8} << 20;

  /// Waits for the memory that `region` of the graph's output takes at once, or for all that it may have.
  BandedRun(Engine& engine, const Graph& graph, const Region& region, const RunOptions& options);

  /// Keeps bands small where the device's memory is the host's.
  void spare_host_memory() { spares_host_memory_ = shares_memory(); }
  /// Whether all of the plan fits in the memory that was reserved.
  bool has_room_for(const Graph& plan) const {
    return plan.device_bytes(Region::whole(plan.output())) <= budget_;
  }
  /// All of a plan at once, if it fits and bands would not be faster. Says whether it did.
  bool try_uncut(const Graph& plan, std::span<const InputImage> inputs, View out);
  /// The overlap of bands that a pass should keep to: a quarter of each side of a band.
  PerAxis<std::size_t> affordable_overlap(const Graph& plan) const;
  /// Measures `region` of the first input, for a pass that needs that.
  Measurement measure(const Pass& pass, const InputImage& input, const Region& region);
  /// Computes `region` of the pass's output. A failed allocation starts it over in smaller bands.
  void run(const Pass& pass, std::span<const InputImage> inputs, const Measurements& measurements,
           const Region& region, View out);

  Monitor monitor;

 private:
  struct Job {
    const Graph& graph;
    std::span<const InputImage> inputs;
    const Measurements* measurements;
    Region region;
    View out;
  };

  bool shares_memory() const { return engine_.backend->traits().shares_memory; }
  std::optional<Bands> faster_bands(const Graph& graph, const Region& region) const;
  void within_budget(const Graph& graph, const Region& region, const std::function<void(const Bands&)>& work);
  void note_failure(const OutOfMemory& error, std::size_t bytes);
  void run_side_by_side(const Job& job, const Bands& bands);
  void run_band(const Job& job, const Region& band, bool in_order);

  Engine& engine_;
  ScheduleOverrides overrides_;
  MemoryPool::Reservation share_;
  std::size_t budget_;
  bool spares_host_memory_ = false;
  int failures_ = 0;
  std::string first_failure_;
};

}  // namespace clfilter::detail
