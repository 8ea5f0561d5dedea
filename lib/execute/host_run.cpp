#include "execute/host_run.hpp"

#include <future>

#include "execute/banded_run.hpp"
#include "execute/device_window.hpp"

namespace clfilter::detail {
namespace {

/// The ends of a run. Each is in memory, or else passes by in rows.
struct Ends {
  std::optional<ConstView> in{};
  RowSource* source = nullptr;
  std::optional<View> out{};
  RowSink* sink = nullptr;
};

class HostRun {
 public:
  HostRun(Engine& engine, const Graph& plan, const Ends& ends, std::span<const InputImage> seconds,
          const RunOptions& options)
      : engine_(engine),
        plan_(plan),
        ends_(ends),
        seconds_(seconds),
        cutter_(plan),
        bands_(engine, plan, reserved_region(*engine.backend, plan, is_streamed()), options, is_streamed()) {
    for (const InputImage& second : seconds) {
      if (second.plane()) engine.wait_for_writers(*second.plane());
    }
    if (is_streamed()) window_.emplace(*ends.source);
  }

  void run() {
    if (!bands_.cutting().runs_uncut(plan_) || !run_uncut()) {
      bands_.cutting().require_room_for_frames(plan_);
      const PerAxis<std::size_t> overlap = bands_.cutting().affordable_overlap(plan_);
      while (!cutter_.is_done()) run_pass(cutter_.next(overlap));
    }
    if (window_) window_->read_rest();
    bands_.finish();
  }

 private:
  bool is_streamed() const { return ends_.source != nullptr; }

  /// False if the driver has refused the memory.
  bool run_uncut() {
    if (is_streamed()) take_whole_source();
    std::vector<InputImage> inputs{input(0, Region::whole(plan_.inputs[0]))};
    inputs.insert(inputs.end(), seconds_.begin(), seconds_.end());
    if (!is_streamed()) return bands_.run_uncut(plan_, inputs, *ends_.out);

    const Shape& shape = plan_.output();
    WaitingImage result(shape, true);
    if (!bands_.run_uncut(plan_, inputs, result.view())) return false;
    waiting_.clear();
    ends_.sink->begin(shape);
    for (const Region& strip : plain_strips(shape)) {
      ends_.sink->write(result.view().crop(rect_within(Region::whole(shape), strip)));
      result.release();
    }
    return true;
  }

  void take_whole_source() {
    const Shape& shape = plan_.inputs[0];
    WaitingImage& whole = waiting_.emplace(0, WaitingImage(shape, true)).first->second;
    for (const Region& strip : plain_strips(shape)) {
      ends_.source->read(whole.view().crop(rect_within(Region::whole(shape), strip)));
      after_strip();
    }
    window_.reset();
  }

  void run_pass(const Pass& pass) {
    const Shape& shape = pass.graph.output();
    // Rows can pass by only if this pass reads them once, in order, and no other does.
    if (window_ && (pass.measures() || pass.graph.reads_out_of_order() || cutter_.will_read(0)))
      take_whole_source();
    if (pass.measures()) measure(pass);
    if (cutter_.is_done()) return compute(pass, ends_.out, nullptr);
    WaitingImage result =
        spare_ && spare_->shape() == shape ? std::move(*spare_) : WaitingImage(shape, is_streamed());
    spare_.reset();
    compute(pass, result.view(), &result);
    keep(pass.output, std::move(result));
  }

  void measure(const Pass& pass) {
    const Node& node = pass.graph.nodes[0];
    measurements_[node.key] = node.filter->measure_in_rounds([&](const Measurement& earlier) {
      std::vector<Measurement> parts;
      const auto merge_last_two = [&] {
        const Measurement last = std::move(parts.back());
        parts.pop_back();
        parts.back() = node.filter->merge(parts.back(), last);
      };
      for (const Region& strip : plain_strips(pass.graph.inputs[0])) {
        std::vector<InputImage> inputs;
        for (std::size_t k = 0; k < pass.measured_inputs(); ++k)
          inputs.push_back(input(pass.inputs[k], node.filter->needs_to_measure(strip)));
        parts.push_back(bands_.measure(pass, inputs, strip, earlier));
        // Only lists of like lengths are merged, so that a long one is not copied for each strip.
        while (parts.size() > 1 && parts[parts.size() - 2].size() <= 2 * parts.back().size())
          merge_last_two();
        after_strip();
      }
      while (parts.size() > 1) merge_last_two();
      return std::move(parts[0]);
    });
    bands_.monitor.keep_table_of(node, measurements_[node.key]);
  }

  /// Into `out`, which may be that of `waiting`, or without it into the sink.
  void compute(const Pass& pass, const std::optional<View>& out, const WaitingImage* waiting) {
    const Shape& shape = pass.graph.output();
    const Region whole = Region::whole(shape);
    const std::vector<Region> regions = bands_.cutting().strips_of_pass(pass.graph);
    std::optional<DeviceWindow> on_device = device_window(pass, regions);
    std::array<StripBuffer, 2> buffers;
    const auto rows_of = [&](std::size_t k) {
      return out ? out->crop(rect_within(whole, regions[k]))
                 : buffers[on_device ? k % 2 : 0].holding(with_size(shape, regions[k]));
    };
    const auto compute_strip = [&](std::size_t k) {
      const std::vector<Region> needed = pass.graph.needs(regions[k]);
      std::vector<InputImage> inputs;
      for (std::size_t n = 0; n < pass.inputs.size(); ++n)
        inputs.push_back(on_device && n == 0 ? on_device->holding(k) : input(pass.inputs[n], needed[n]));
      bands_.run(pass, inputs, measurements_, regions[k], rows_of(k));
    };
    const auto write_strip = [&](std::size_t k) {
      if (!out) ends_.sink->write(rows_of(k));
    };

    if (!out) ends_.sink->begin(shape);
    if (on_device) on_device->read(0);
    for (std::size_t k = 0; k < regions.size(); ++k) {
      if (on_device) {
        // The source and the sink are the user's, and so stay on this thread.
        std::future<void> computing = std::async(compute_strip, k);
        if (k > 0) write_strip(k - 1);
        if (k + 1 < regions.size()) on_device->read(k + 1);
        wait_for(computing);
      } else {
        compute_strip(k);
        write_strip(k);
      }
      if (waiting != nullptr) waiting->release();
      after_strip();
    }
    if (on_device) write_strip(regions.size() - 1);
  }

  /// Takes the place of the window on the host, if it can. No other pass reads the rows that pass by.
  std::optional<DeviceWindow> device_window(const Pass& pass, const std::vector<Region>& strips) {
    const std::size_t room = bands_.cutting().room_beside(pass.graph, strips);
    if (!window_ || room == 0 || pass.inputs[0] != 0 || std::ranges::count(pass.inputs, 0) > 1)
      return std::nullopt;
    std::vector<Region> needed(strips.size());
    std::ranges::transform(strips, needed.begin(),
                           [&](const Region& strip) { return pass.graph.needs(strip)[0]; });
    std::optional<DeviceWindow> window = DeviceWindow::within(room, engine_, *ends_.source, needed);
    if (window) window_.reset();
    return window;
  }

  /// The user is told of the progress meanwhile, and may cancel.
  void wait_for(std::future<void>& work) {
    while (work.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) bands_.monitor.poll();
    work.get();
  }

  void after_strip() {
    for (const auto& [number, image] : waiting_) image.release();
    for (const InputImage& second : seconds_) second.release();
    bands_.monitor.poll();
  }

  /// For work that has no halo.
  std::vector<Region> plain_strips(const Shape& shape) const {
    if (!is_streamed()) return {Region::whole(shape)};
    const std::size_t axis = streamed_axis(shape);
    return strips_of(shape, axis,
                     divide_up(comfortable_bytes, shape.bytes() / Region::whole(shape).axes[axis].size));
  }

  InputImage input(ImageNumber image, const Region& region) {
    if (image == 0 && !waiting_.contains(0)) return window_ ? window_->holding(region) : *ends_.in;
    return image > 0 && image <= seconds_.size() ? seconds_[image - 1]
                                                 : InputImage(waiting_.at(image).view());
  }

  /// Keeps a pass's result, and lets go of those that no pass will read. One of them serves the next result.
  void keep(ImageNumber image, WaitingImage result) {
    for (auto entry = waiting_.begin(); entry != waiting_.end();) {
      const bool is_stale = entry->first == image || !cutter_.will_read(entry->first);
      if (is_stale) spare_ = std::move(entry->second);
      entry = is_stale ? waiting_.erase(entry) : std::next(entry);
    }
    waiting_.emplace(image, std::move(result));
    if (!window_ || cutter_.will_read(0)) return;
    window_->read_rest();
    window_.reset();
  }

  Engine& engine_;
  const Graph& plan_;
  Ends ends_;
  std::span<const InputImage> seconds_;
  PassCutter cutter_;
  BandedRun bands_;
  std::optional<RowWindow> window_;
  std::map<ImageNumber, WaitingImage> waiting_;
  std::optional<WaitingImage> spare_;
  Measurements measurements_;
};

}  // namespace

void run_on_host(Engine& engine, const Graph& plan, ConstView in, std::span<const InputImage> seconds,
                 View out, const RunOptions& options) {
  HostRun(engine, plan, {.in = in, .out = out}, seconds, options).run();
}

void run_on_host(Engine& engine, const Graph& plan, RowSource& in, std::span<const InputImage> seconds,
                 RowSink& out, const RunOptions& options) {
  HostRun(engine, plan, {.source = &in, .sink = &out}, seconds, options).run();
}

}  // namespace clfilter::detail
