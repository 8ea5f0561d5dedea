// Runs graphs from host memory to host memory, within a share of the device's memory.
#pragma once

#include "execute/cutting.hpp"
#include "execute/inputs.hpp"
#include "execute/monitor.hpp"

namespace clfilter::detail {

/// In all of these, `out` is apart from the inputs.
class BandedRun {
 public:
  /// Waits for the memory that `region` of the graph's output takes at once, or for all that it may have.
  BandedRun(Engine& engine, const Graph& graph, const Region& region, const RunOptions& options,
            bool is_streamed = false);

  const Cutting& cutting() const { return cutting_; }
  /// All of a plan at once. False if the driver has refused the memory, which makes later bands smaller.
  bool run_uncut(const Graph& plan, std::span<const InputImage> inputs, View out);
  /// Measures `region` of the first inputs, for a pass that needs that.
  Measurement measure(const Pass& pass, std::span<const InputImage> inputs, const Region& region,
                      const Measurement& earlier);
  /// Computes `region` of the pass's output. A failed allocation starts it over in smaller bands.
  void run(const Pass& pass, std::span<const InputImage> inputs, const Measurements& measurements,
           const Region& region, View out);
  void finish() { monitor.finish(engine_.backend->info()); }

  Monitor monitor;

 private:
  struct Job {
    const Graph& graph;
    std::span<const InputImage> inputs;
    const Measurements* measurements;
    Region region;
    View out;
  };

  void within_budget(const Graph& graph, const Region& region, const std::function<void(const Bands&)>& work);
  void run_side_by_side(const Job& job, const Bands& bands);
  void run_band(const Job& job, const Region& band, bool in_order);

  Engine& engine_;
  Overrides overrides_;
  MemoryPool::Reservation share_;
  Cutting cutting_;
};

}  // namespace clfilter::detail
