#include "execute/host_run.hpp"

#include "execute/banded_run.hpp"

namespace clfilter::detail {
namespace {

/// The axis along which an image passes by: its slowest. So a volume comes in whole slices.
std::size_t streamed_axis(const Shape& shape) { return shape.frames > 1 ? 3 : shape.depth > 1 ? 2 : 1; }

/// All of an image, but along one axis only an interval.
Region strip_of(const Shape& shape, std::size_t axis, const Region::Interval& interval) {
  Region strip = Region::whole(shape);
  strip.axes[axis] = interval;
  return strip;
}

/// The rows of a source that a strip of the output needs. It only moves on.
class RowWindow {
 public:
  explicit RowWindow(RowSource& source)
      : source_(source), shape_(source.shape()), axis_(streamed_axis(shape_)) {}

  InputImage holding(const Region& region) {
    const Region::Interval all = Region::whole(shape_).axes[axis_];
    // For a pass that wraps, it holds all rows already.
    const Region::Interval rows = contains(all, region.axes[axis_]) ? region.axes[axis_] : all;
    if (rows.end() > held_.end()) move_to(rows);
    return {*rows_, strip(held_), shape_};
  }

 private:
  Region strip(const Region::Interval& interval) const { return strip_of(shape_, axis_, interval); }

  void move_to(const Region::Interval& rows) {
    const Index first = std::min(rows.begin, held_.end());
    const auto from_to = [&](Index begin, Index end) {
      return strip({begin, static_cast<std::size_t>(end - begin)});
    };
    const Region wanted = from_to(first, rows.end());
    const Region kept = from_to(first, held_.end());
    Image next(with_size(shape_, wanted));
    if (kept.pixels() > 0)
      copy_pixels(rows_->view().crop(rect_within(strip(held_), kept)),
                  next.view().crop(rect_within(wanted, kept)));
    source_.read(next.view().crop(rect_within(wanted, from_to(held_.end(), rows.end()))));
    rows_ = std::move(next);
    held_ = wanted.axes[axis_];
  }

  RowSource& source_;
  Shape shape_;
  std::size_t axis_;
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
      window_->holding(Region::whole(plan_.inputs[0]));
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
    const std::size_t axis = streamed_axis(plan_.inputs[0]);
    const std::size_t all = whole.axes[axis].size;
    const std::size_t each = window_ || !out ? strip_size(pass.graph, axis) : all;
    std::optional<Image> strip;
    if (!out) {
      strip.emplace(with_size(shape, strip_of(shape, axis, {0, each})));
      ends_.sink->begin(shape);
    }
    for (std::size_t first = 0; first < all; first += each) {
      const Region region = strip_of(shape, axis, {static_cast<Index>(first), std::min(each, all - first)});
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
  static std::size_t strip_size(const Graph& graph, std::size_t axis) {
    const Shape& shape = graph.output();
    const std::size_t all = Region::whole(shape).axes[axis].size;
    const std::size_t halo =
        graph.needs(strip_of(shape, axis, {static_cast<Index>(all / 2), 1}))[0].axes[axis].size - 1;
    return std::min(
        std::max({BandedRun::comfortable_bytes / 2 / (shape.bytes() / all), 4 * halo, std::size_t{1}}), all);
  }

  InputImage input(ImageNumber image, const Region& region) {
    if (image == 0) return window_ ? window_->holding(region) : *ends_.in;
    return image <= seconds_.size() ? seconds_[image - 1] : InputImage(between_passes_.at(image));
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
