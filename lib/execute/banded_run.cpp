#include "execute/banded_run.hpp"

#include "context/transfer.hpp"
#include "execute/evaluate.hpp"
#include "execute/overrides.hpp"
#include "platform/threads.hpp"

namespace clfilter::detail {
namespace {

/// Whether the bands are so many and so small that nearly all of a long run goes into their halos.
bool are_mostly_halo(const Bands& bands, const Graph& graph, const Region& region) {
  return bands.count() >= 1000 && bands.bytes_per_pixel(graph) >= 100 * Bands(region).bytes_per_pixel(graph);
}

}  // namespace

BandedRun::BandedRun(Engine& engine, const Graph& graph, const Region& region, const RunOptions& options,
                     bool is_streamed)
    : monitor(graph, options),
      engine_(engine),
      overrides_(overrides_for(engine, options)),
      share_(engine.memory, Bands(region).bytes(graph), [this] { monitor.poll(); }),
      cutting_(*engine.backend, share_.bytes(), is_streamed) {
  monitor.poll();
}

bool BandedRun::run_uncut(const Graph& plan, std::span<const InputImage> inputs, View out) {
  const Region whole = Region::whole(plan.output());
  try {
    run_band({plan, inputs, nullptr, whole, out}, whole, true);
    return true;
  } catch (const OutOfMemory& error) {
    cutting_.note_failure(error, plan.device_bytes(whole));
    return false;
  }
}

void BandedRun::within_budget(const Graph& graph, const Region& region,
                              const std::function<void(const Bands&)>& work) {
  while (true) {
    const Bands bands = cutting_.largest_bands(graph, region);
    try {
      return work(bands);
    } catch (const OutOfMemory& error) {
      cutting_.note_failure(error, bands.bytes(graph));
    }
  }
}

Measurement BandedRun::measure(const Pass& pass, std::span<const InputImage> inputs, const Region& region,
                               const Measurement& earlier) {
  const Graph first_node = measuring_part(pass);
  const Filter& filter = *first_node.nodes[0].filter;
  Measurement all;
  within_budget(first_node, region, [&](const Bands& bands) {
    for (std::size_t index = 0; index < bands.count(); ++index) {
      Session session(engine_);
      Measurement part;
      lower_and_replay(session, monitor, overrides_, [&](Lowering& lowering) {
        const Region held = filter.needs_to_measure(bands[index]);
        std::vector<Plane> planes;
        for (const ImageNumber input :
             std::span(first_node.nodes[0].inputs).first(filter.properties.measured_inputs))
          planes.push_back(as_filters_take(lowering, inputs[input].fetch(session, lowering, held)));
        part = filter.measure({lowering, planes, held, bands[index], earlier});
      });
      all = index == 0 ? part : filter.merge(all, part);
      monitor.poll();
    }
  });
  return all;
}

void BandedRun::run(const Pass& pass, std::span<const InputImage> inputs, const Measurements& measurements,
                    const Region& region, View out) {
  const Job job{pass.graph, inputs, &measurements, region, out};
  within_budget(pass.graph, region, [&](const Bands& largest) {
    const std::optional<Bands> faster = cutting_.faster_bands(pass.graph, region);
    const Bands& bands = faster ? *faster : largest;
    monitor.count_bands(bands.count());
    if (monitor.warn && are_mostly_halo(bands, pass.graph, region))
      monitor.warn(
          Message(
              "the device's memory barely holds the window, which makes the run very slow; allow it more (")
          << Mention{"max_memory"} << ")");
    if (faster && !engine_.backend->traits().shares_memory) return run_side_by_side(job, bands);
    for (std::size_t index = 0; index < bands.count(); ++index) run_band(job, bands[index], true);
  });
}

/// Each thread takes a band through upload, work and download, so that those of different bands overlap.
void BandedRun::run_side_by_side(const Job& job, const Bands& bands) {
  constexpr std::size_t most_threads = 12;
  const std::size_t threads =
      std::min({most_threads, engine_.threads, cutting_.budget() / comfortable_bytes, bands.count()});
  in_parallel(
      bands.count(), [&](std::size_t index, std::size_t) { run_band(job, bands[index], false); }, threads);
}

/// `in_order` says that the bands before this one have been written, and that none after it has been begun.
void BandedRun::run_band(const Job& job, const Region& band, bool in_order) {
  // A device that works in host memory computes straight into `out`, with the halo above and below the band.
  // That is safe only in order: the rows spoilt below are written again by later bands, and those above are
  // put back.
  std::optional<Image> rows_above;
  Rect above;
  bool in_place = false;
  Session session(engine_);
  const auto output = [&](Lowering& lowering, const Region& computed) -> std::optional<Plane> {
    if (!lowering.takes_host_memory()) return std::nullopt;
    const bool whole_rows = computed.axes[0] == band.axes[0] && band.axes[0] == job.region.axes[0] &&
                            computed.axes[2] == band.axes[2];
    if (computed != band && !(in_order && whole_rows && contains(job.region, computed))) return std::nullopt;
    lowering.flush();  // The launches so far release their memory before this plane counts.
    std::optional<Plane> shared = share(session, job.out.crop(rect_within(job.region, computed)), true);
    above = rect_within(job.region, computed);
    above.height = band.axes[1].begin - computed.axes[1].begin;
    if (shared && above.height > 0 && !rows_above) rows_above.emplace(job.out.crop(above));
    in_place = shared.has_value();
    return shared ? std::optional(lowering.adopt(*shared, shared->shape.bytes())) : std::nullopt;
  };

  RunSurroundings surroundings(session, monitor, job.inputs, output);
  ImagePart result;
  lower_and_replay(session, monitor, overrides_, [&](Lowering& lowering) {
    const ImagePart planned =
        Evaluation{lowering, job.graph, surroundings, monitor, job.measurements}.lower(band);
    lowering.flush();
    result = {lowering.resolved(planned.plane), planned.region};
  });
  monitor.time_download(session, [&] {
    if (in_place) return publish(session, result.plane);
    download(session, result.plane.crop(rect_within(result.region, band)),
             job.out.crop(rect_within(job.region, band)));
  });
  if (rows_above) copy_pixels(*rows_above, job.out.crop(above));
}

}  // namespace clfilter::detail
