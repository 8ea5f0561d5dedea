#include "pipeline/host_run.hpp"

#include <clfilter/error.hpp>

#include <future>

#include "context/transfer.hpp"
#include "pipeline/bands.hpp"
#include "pipeline/runner.hpp"

namespace clfilter::detail {
namespace {

/// A band of this size stays in a CPU's cache, and on a GPU hides its transfers behind those of others.
constexpr std::size_t comfortable_bytes = std::size_t{8} << 20;
constexpr std::size_t most_threads = 12;

/// One attempt at a run, within `budget` bytes of device memory.
class HostRun {
 public:
  HostRun(Engine& engine, Plan plan, const RunOptions& options, std::size_t budget)
      : engine_(engine),
        plan_(std::move(plan)),
        whole_(Segment::whole(plan_)),
        options_(options),
        monitor_(plan_, options),
        budget_(budget) {}

  /// The device memory that the run takes without bands.
  std::size_t needed() const { return device_bytes(whole_, whole_.in.width, whole_.in.height); }

  void run(ConstView in, View out) {
    monitor_.poll();
    const Segment first = next_segment(nullptr, std::min(budget_, comfortable_bytes));
    const std::size_t bytes = needed();
    // Bands pay where they overlap transfers, or keep the images in between out of main memory.
    const bool pays =
        first.ends(plan_) && bytes > 4 * comfortable_bytes && (!shares_memory() || whole_.has_scratch);
    if (const auto bands = pays ? Bands::within(first, std::min(budget_, comfortable_bytes)) : std::nullopt;
        bands && !first.reach.whole_rows && overlaps_little(first)) {
      run_segment(first, *bands, in, out, threads_for(first));
    } else if (bytes <= budget_) {
      run_segment(whole_, Bands(whole_), in, out, 1);
    } else {
      run_in_segments(in, out);
    }
    monitor_.finish(most_bands_);
  }

 private:
  bool shares_memory() const { return engine_.backend->traits().shares_memory; }

  static bool overlaps_little(const Segment& segment) {
    return segment.in.height == 1 || segment.reach.overlap_y() <= 32;
  }

  std::size_t threads_for(const Segment& segment) const {
    if (shares_memory() || segment.stateful) return 1;
    return std::max<std::size_t>(std::min({most_threads, std::size_t{std::thread::hardware_concurrency()},
                                           budget_ / comfortable_bytes}),
                                 1);
  }

  /// Its overlap is at most a quarter of each side of a band that fits in `bytes`.
  Segment next_segment(const Segment* previous, std::size_t bytes) const {
    const Shape& shape = previous != nullptr ? previous->out : plan_.input;
    const std::size_t pixels = bytes / whole_.pixel_bytes;
    const auto side = static_cast<std::size_t>(std::sqrt(pixels));
    return Segment::next(plan_, previous, std::max(side, pixels / shape.height) / 4,
                         std::max(side, pixels / shape.width) / 4);
  }

  /// Between two segments the whole image waits in host memory.
  void run_in_segments(ConstView in, View out) {
    std::optional<Image> from;
    std::optional<Image> to;
    for (Segment segment = next_segment(nullptr, budget_);; segment = next_segment(&segment, budget_)) {
      const std::optional<Bands> bands = Bands::within(segment, budget_);
      if (!bands)
        throw OutOfMemory(
            cat("even the smallest band of this job needs more than ", budget_, " bytes on the device"));
      const ConstView source = from ? from->view() : in;
      if (segment.ends(plan_)) return run_segment(segment, *bands, source, out, 1);
      if (!to || to->shape() != segment.out) to.emplace(segment.out);
      run_segment(segment, *bands, source, to->view(), 1);
      std::swap(from, to);
    }
  }

  void run_segment(const Segment& segment, const Bands& bands, ConstView in, View out, std::size_t threads) {
    most_bands_ = std::max(most_bands_, bands.count());
    Pass& leader = *plan_.stages[segment.moves.front().stage].pass;
    for (std::size_t index = 0; leader.needs.inspects && bands.count() > 1 && index < bands.count();
         ++index) {
      std::optional<Image> gathered;
      Session session(engine_, options_.schedule);
      leader.inspect(session, bring(session, input_of(bands[index], in, gathered)));
      monitor_.poll();
    }

    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      try {
        for (std::size_t index = 0; (index = next++) < bands.count();)
          run_band(segment, bands, index, in, out);
      } catch (...) {
        next = bands.count();
        throw;
      }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t k = 1; k < std::min(threads, bands.count()); ++k)
      helpers.push_back(std::async(std::launch::async, work));
    work();
    for (auto& helper : helpers) helper.get();
  }

  void run_band(const Segment& segment, const Bands& bands, std::size_t index, ConstView in, View out) {
    const Band band = bands[index];
    const View target = out.crop(band.core);
    std::optional<Image> gathered;
    Session session(engine_, options_.schedule);
    Plane source;
    monitor_.time_upload([&] { source = bring(session, input_of(band, in, gathered)); });

    // A device that works in host memory writes a band's rows straight to `out`, overlap and all. The rows
    // that this spoils below the band are the next one's to write, and those above it are put back.
    const Rect rows{0, static_cast<std::size_t>(band.y.begin), out.shape().width,
                    band.y.size - (in.shape().height - out.shape().height)};
    const bool exact = bands.count() == 1 || (segment.reach.x == 0 && segment.reach.y == 0);
    const bool whole_rows = shares_memory() && !gathered && band.core.width == out.shape().width;
    const Rect above{0, rows.y, rows.width, band.core.y - rows.y};
    std::optional<Image> kept;
    if (!exact && whole_rows && above.height > 0) kept.emplace(out.crop(above));
    bool in_place = false;
    const auto find_target = [&] {
      std::optional<Plane> shared =
          exact || whole_rows ? share(session, exact ? target : out.crop(rows), true) : std::nullopt;
      in_place = shared.has_value();
      return shared;
    };
    const Placement placement{static_cast<std::size_t>(band.x.begin), static_cast<std::size_t>(band.y.begin),
                              bands.count() > 1 ? band.core : Placement::everything, index == 0};
    const double share = static_cast<double>(band.core.width * band.core.height) /
                         static_cast<double>(out.shape().width * out.shape().height);
    const Plane result = Runner{session, plan_, segment, monitor_, placement, share, bands.count() == 1}.run(
        std::move(source), find_target);
    monitor_.time_download(session, [&] {
      if (in_place) return publish(session, result);
      download(session,
               result.crop(
                   {band.core.x - placement.x, band.core.y - placement.y, band.core.width, band.core.height}),
               target);
    });
    if (kept) copy_pixels(*kept, out.crop(above));
  }

  Engine& engine_;
  Plan plan_;
  Segment whole_;
  const RunOptions& options_;
  Monitor monitor_;
  std::size_t budget_;
  std::size_t most_bands_ = 1;
};

}  // namespace

void run_on_host(Engine& engine, const std::function<Plan()>& make_plan, ConstView in, View out,
                 const RunOptions& options) {
  const Plan plan = make_plan();
  Monitor waiting(plan, options);
  const MemoryPool::Reservation share(engine.memory, wanted_bytes(plan), [&] { waiting.poll(); });
  // Two planes share the budget, and so each is within the largest allocation.
  std::size_t budget = std::min<std::size_t>(share.bytes(), engine.backend->info().max_allocation * 2);
  std::string first_cause;
  for (int attempt = 1;; ++attempt) {
    HostRun host_run(engine, attempt == 1 ? plan : make_plan(), options, budget);
    try {
      return host_run.run(in, out);
    } catch (const OutOfMemory& error) {
      constexpr int most_attempts = 8;
      if (attempt == 1) first_cause = error.what();
      if (attempt == most_attempts) {
        throw OutOfMemory(cat("the job does not fit in device memory, even in bands (", first_cause,
                              "); allow it more (--max-memory), or use another device"));
      }
      budget = std::min(budget, host_run.needed()) / 2;
    }
  }
}

}  // namespace clfilter::detail
