#include "execute/host_run.hpp"

#include "execute/banded_run.hpp"

#include "execute/strips.hpp"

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
      : plan_(plan),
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
    if (window_ && (pass.measures() || pass.wraps() || cutter_.will_read(0))) take_whole_source();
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
    std::optional<Measurement> all;
    for (const Region& strip : plain_strips(pass.graph.inputs[0])) {
      const Measurement part = bands_.measure(pass, input(pass.inputs[0], strip), strip);
      all = all ? node.filter->merge(*all, part) : part;
      after_strip();
    }
    measurements_[node.key] = all.value_or(Measurement{});
    bands_.monitor.keep_table_of(node, measurements_[node.key]);
  }

  /// Into `out`, which may be that of `waiting`, or without it into the sink.
  void compute(const Pass& pass, const std::optional<View>& out, const WaitingImage* waiting) {
    const Shape& shape = pass.graph.output();
    const Region whole = Region::whole(shape);
    const std::vector<Region> regions = bands_.cutting().strips_of_pass(plan_, pass.graph);
    std::optional<Image> strip;
    if (!out) {
      strip.emplace(with_size(shape, regions[0]));
      ends_.sink->begin(shape);
    }
    for (const Region& region : regions) {
      const std::vector<Region> needed = pass.graph.needs(region);
      std::vector<InputImage> inputs;
      for (std::size_t k = 0; k < pass.inputs.size(); ++k) inputs.push_back(input(pass.inputs[k], needed[k]));
      const View rows =
          out ? out->crop(rect_within(whole, region)) : strip->view().crop(rect_within(region, region));
      bands_.run(pass, inputs, measurements_, region, rows);
      if (!out) ends_.sink->write(rows);
      if (waiting != nullptr) waiting->release();
      after_strip();
    }
  }

  void after_strip() {
    for (const auto& [number, image] : waiting_) image.release();
    bands_.monitor.poll();
  }

  /// For work that has no halo.
  std::vector<Region> plain_strips(const Shape& shape) const {
    if (!is_streamed()) return {Region::whole(shape)};
    const std::size_t axis = streamed_axis(plan_.inputs[0]);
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
