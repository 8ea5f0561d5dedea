#include "execute/banded_run.hpp"

#include <future>

#include "context/transfer.hpp"
#include "execute/evaluate.hpp"
#include "execute/overrides.hpp"

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_for_memory(const std::string& cause) {
  throw OutOfMemory(
      Message(cat("the job does not fit in device memory, even in bands (", cause, "); allow it more ("))
      << Mention{"max_memory"} << "), or use another device");
}

/// Whether the bands are so many and so small that nearly all of a long run goes into their halos.
bool are_mostly_halo(const Bands& bands, const Graph& graph, const Region& region) {
  return bands.count() >= 1000 && bands.bytes_per_pixel(graph) >= 100 * Bands(region).bytes_per_pixel(graph);
}

}  // namespace

BandedRun::BandedRun(Engine& engine, const Graph& graph, const Region& region, const RunOptions& options)
    : monitor(graph, options),
      engine_(engine),
      overrides_(overrides_for(engine, options)),
      share_(engine.memory, Bands(region).bytes(graph), [this] { monitor.poll(); }),
      // At least two planes share the budget, and so each is within the largest allocation.
      budget_(std::min<std::size_t>(share_.bytes(), engine.backend->info().max_allocation * 2)) {
  monitor.poll();
}

/// Bands pay where they overlap transfers, or keep the images in between out of main memory.
std::optional<Bands> BandedRun::faster_bands(const Graph& graph, const Region& region) const {
  const Bands one(region);
  // The smallest bands whose halos add little work.
  for (std::size_t bytes = 2 * comfortable_bytes;
       spares_host_memory_ && bytes < std::min(one.bytes(graph), budget_); bytes *= 2) {
    std::optional<Bands> bands = Bands::within(graph, region, bytes);
    if (bands && bands->bytes_per_pixel(graph) <=
                     (bytes < 8 * comfortable_bytes ? 1.25 : 2) * one.bytes_per_pixel(graph))
      return bands;
  }
  if (one.bytes(graph) <= 4 * comfortable_bytes || (shares_memory() && !graph.has_scratch()))
    return std::nullopt;
  constexpr double most_waste = 1.35;
  std::optional<Bands> bands = Bands::within(graph, region, std::min(budget_, comfortable_bytes));
  return bands && bands->bytes_per_pixel(graph) <= most_waste * one.bytes_per_pixel(graph) ? bands
                                                                                           : std::nullopt;
}

bool BandedRun::try_uncut(const Graph& plan, std::span<const InputImage> inputs, View out) {
  const Region whole = Region::whole(plan.output());
  const std::size_t bytes = plan.device_bytes(whole);
  if (bytes > budget_) return false;
  if (faster_bands(plan, whole)) {
    PassCutter cutter(plan);
    if (!cutter.next(affordable_overlap(plan)).measures() && cutter.is_done()) return false;
  }
  try {
    run_band({plan, inputs, nullptr, whole, out}, whole, true);
    return true;
  } catch (const OutOfMemory& error) {
    note_failure(error, bytes);
    return false;
  }
}

PerAxis<std::size_t> BandedRun::affordable_overlap(const Graph& plan) const {
  const Shape& shape = plan.inputs[0];
  const std::size_t pixels = budget_ / (2 * with_type(shape, plan.real).pixel_bytes());
  const auto side = static_cast<std::size_t>(shape.depth > 1 ? std::cbrt(pixels) : std::sqrt(pixels));
  const auto beside = [&](std::size_t others) { return std::max(side, pixels / others) / 4; };
  return {beside(shape.height * shape.depth), beside(shape.width * shape.depth),
          beside(shape.width * shape.height)};
}

void BandedRun::note_failure(const OutOfMemory& error, std::size_t bytes) {
  constexpr int most_failures = 8;
  if (failures_++ == 0) first_failure_ = error.what();
  if (failures_ == most_failures) refuse_for_memory(first_failure_);
  budget_ = std::min(budget_, bytes) / 2;
}

void BandedRun::within_budget(const Graph& graph, const Region& region,
                              const std::function<void(const Bands&)>& work) {
  while (true) {
    const std::optional<Bands> bands = Bands::within(graph, region, budget_);
    if (!bands)
      refuse_for_memory(failures_ > 0 ? first_failure_
                                      : cat("the smallest needs ", Bands::least_bytes(graph, region),
                                            " bytes, and there is room for ", budget_));
    try {
      return work(*bands);
    } catch (const OutOfMemory& error) {
      note_failure(error, bands->bytes(graph));
    }
  }
}

Measurement BandedRun::measure(const Pass& pass, const InputImage& input, const Region& region) {
  const Graph first_node = measuring_part(pass);
  const Filter& filter = *first_node.nodes[0].filter;
  Measurement all;
  within_budget(first_node, region, [&](const Bands& bands) {
    for (std::size_t index = 0; index < bands.count(); ++index) {
      Session session(engine_, overrides_);
      const Measurement part =
          filter.measure(session, fetch_for_filters(session, first_node, input, bands[index]), bands[index]);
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
    const std::optional<Bands> faster = faster_bands(pass.graph, region);
    const Bands& bands = faster ? *faster : largest;
    monitor.count_bands(bands.count());
    if (monitor.warn && are_mostly_halo(bands, pass.graph, region))
      monitor.warn(
          Message(
              "the device's memory barely holds the window, which makes the run very slow; allow it more (")
          << Mention{"max_memory"} << ")");
    if (faster && !shares_memory()) return run_side_by_side(job, bands);
    for (std::size_t index = 0; index < bands.count(); ++index) run_band(job, bands[index], true);
  });
}

/// Each thread takes a band through upload, work and download, so that those of different bands overlap.
void BandedRun::run_side_by_side(const Job& job, const Bands& bands) {
  constexpr std::size_t most_threads = 12;
  const std::size_t threads = std::min({most_threads, std::size_t{std::thread::hardware_concurrency()},
                                        budget_ / comfortable_bytes, bands.count()});
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t index = 0; (index = next++) < bands.count();) run_band(job, bands[index], false);
    } catch (...) {
      next = bands.count();
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t k = 1; k < threads; ++k) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
}

/// `in_order` says that the bands before this one have been written, and that none after it has been begun.
void BandedRun::run_band(const Job& job, const Region& band, bool in_order) {
  // A device that works in host memory computes straight into `out`, with the halo above and below the band.
  // That is safe only in order: the rows spoilt below are written again by later bands, and those above are
  // put back.
  std::optional<Image> rows_above;
  Rect above;
  bool in_place = false;
  Session session(engine_, overrides_);
  const auto target = [&](const Region& computed) -> std::optional<Plane> {
    const bool whole_rows = computed.axes[0] == band.axes[0] && band.axes[0] == job.region.axes[0] &&
                            computed.axes[2] == band.axes[2];
    if (computed != band && !(in_order && whole_rows && contains(job.region, computed))) return std::nullopt;
    std::optional<Plane> shared = share(session, job.out.crop(rect_within(job.region, computed)), true);
    above = rect_within(job.region, computed);
    above.height = band.axes[1].begin - computed.axes[1].begin;
    if (shared && above.height > 0 && !rows_above) rows_above.emplace(job.out.crop(above));
    in_place = shared.has_value();
    return shared;
  };

  const ImagePart result =
      Evaluation{session, job.graph, job.inputs, monitor, job.measurements}.run(band, target);
  monitor.time_download(session, [&] {
    if (in_place) return publish(session, result.plane);
    download(session, result.plane.crop(rect_within(result.region, band)),
             job.out.crop(rect_within(job.region, band)));
  });
  if (rows_above) copy_pixels(*rows_above, job.out.crop(above));
}

}  // namespace clfilter::detail
