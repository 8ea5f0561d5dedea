#include "execute/host_run.hpp"

#include "execute/banded_run.hpp"

namespace clfilter::detail {
namespace {

/// The rows of a source that a strip of the output needs. It only moves down.
class RowWindow {
 public:
  explicit RowWindow(RowSource& source) : source_(source), shape_(source.shape()) {}

  InputImage holding(const Region::Interval& rows) {
    if (rows.end() > held_.end()) move_to(rows);
    Region region = Region::whole(shape_);
    region.axes[1] = held_;
    return {*rows_, region, shape_};
  }

 private:
  void move_to(const Region::Interval& rows) {
    const Index first = std::min(rows.begin, held_.end());
    const Region::Interval wanted{first, static_cast<std::size_t>(rows.end() - first)};
    const auto kept = static_cast<std::size_t>(held_.end() - first);
    Image next(with_size(shape_, shape_.width, wanted.size));
    if (kept > 0)
      copy_pixels(rows_->view().crop({0, held_.size - kept, shape_.width, kept}),
                  next.view().crop({0, 0, shape_.width, kept}));
    source_.read(next.view().crop({0, kept, shape_.width, wanted.size - kept}));
    rows_ = std::move(next);
    held_ = wanted;
  }

  RowSource& source_;
  Shape shape_;
  std::optional<Image> rows_;
  Region::Interval held_{0, 0};
};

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
        bands_(engine, plan, Region::whole(plan.output()), options) {
    for (const InputImage& second : seconds) {
      if (second.plane()) engine.wait_for_writers(*second.plane());
    }
    if (ends.source != nullptr) window_.emplace(*ends.source);
  }

  void run() {
    if (!try_uncut()) {
      const PerAxis<std::size_t> overlap = bands_.affordable_overlap(plan_);
      while (!cutter_.is_done()) run_pass(cutter_.next(overlap));
    }
    bands_.monitor.finish();
  }

 private:
  bool try_uncut() {
    if (!ends_.in || !ends_.out) return false;
    std::vector<InputImage> inputs{*ends_.in};
    inputs.insert(inputs.end(), seconds_.begin(), seconds_.end());
    return bands_.try_uncut(plan_, inputs, *ends_.out);
  }

  void run_pass(const Pass& pass) {
    const Shape& shape = pass.graph.output();
    // Rows can pass by only if this pass reads them once, in order, and no other does.
    if (window_ && (pass.measures() || pass.wraps() || cutter_.will_read(0)))
      window_->holding(Region::whole(plan_.inputs[0]).axes[1]);
    if (pass.measures()) {
      const Region all = Region::whole(pass.graph.inputs[0]);
      measurements_[pass.graph.nodes[0].key] = bands_.measure(pass, input(pass.inputs[0], all), all);
    }

    if (!cutter_.is_done()) {
      Image result = spare_ && spare_->shape() == shape ? std::move(*spare_) : Image(shape);
      spare_.reset();
      compute(pass, result.view());
      keep(pass.output, std::move(result));
    } else {
      compute(pass, ends_.out);
    }
  }

  /// Into `out`, or without it into the sink. Where rows pass by, a strip of them at a time.
  void compute(const Pass& pass, const std::optional<View>& out) {
    const Shape& shape = pass.graph.output();
    const Region whole = Region::whole(shape);
    const std::size_t strip_height = window_ || !out ? streaming_height(pass.graph) : shape.height;
    std::optional<Image> strip;
    if (!out) {
      strip.emplace(with_size(shape, shape.width, strip_height));
      ends_.sink->begin(shape);
    }
    for (std::size_t top = 0; top < shape.height; top += strip_height) {
      Region region = whole;
      region.axes[1] = {static_cast<Index>(top), std::min(strip_height, shape.height - top)};
      const std::vector<Region> needed = pass.graph.needs(region);
      std::vector<InputImage> inputs;
      for (std::size_t k = 0; k < pass.inputs.size(); ++k) inputs.push_back(input(pass.inputs[k], needed[k]));
      const View rows =
          out ? out->crop(rect_within(whole, region)) : strip->view().crop(rect_within(region, region));
      bands_.run(pass, inputs, measurements_, region, rows);
      if (!out) ends_.sink->write(rows);
    }
  }

  /// Enough rows to be worth a launch, and to make their halo a small part.
  static std::size_t streaming_height(const Graph& graph) {
    const Shape& shape = graph.output();
    Region one_row = Region::whole(shape);
    one_row.axes[1] = {static_cast<Index>(shape.height / 2), 1};
    const std::size_t halo = graph.needs(one_row)[0].axes[1].size - 1;
    return std::min(
        std::max({BandedRun::comfortable_bytes / 2 / shape.row_bytes(), 4 * halo, std::size_t{1}}),
        shape.height);
  }

  InputImage input(ImageNumber image, const Region& region) {
    if (image == 0) return window_ ? window_->holding(within_image(region.axes[1])) : *ends_.in;
    return image <= seconds_.size() ? seconds_[image - 1] : InputImage(between_passes_.at(image));
  }

  /// For a pass that wraps, the window holds all rows already.
  Region::Interval within_image(const Region::Interval& rows) const {
    const Region::Interval all = Region::whole(plan_.inputs[0]).axes[1];
    return contains(all, rows) ? rows : all;
  }

  /// Keeps a pass's result, and lets go of those that no pass will read. One of them serves the next result.
  void keep(ImageNumber image, Image result) {
    for (auto entry = between_passes_.begin(); entry != between_passes_.end();) {
      const bool is_stale = entry->first == image || !cutter_.will_read(entry->first);
      if (is_stale) spare_ = std::move(entry->second);
      entry = is_stale ? between_passes_.erase(entry) : std::next(entry);
    }
    between_passes_.emplace(image, std::move(result));
    if (!cutter_.will_read(0)) window_.reset();
  }

  const Graph& plan_;
  Ends ends_;
  std::span<const InputImage> seconds_;
  PassCutter cutter_;
  BandedRun bands_;
  std::optional<RowWindow> window_;
  std::map<ImageNumber, Image> between_passes_;
  std::optional<Image> spare_;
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
