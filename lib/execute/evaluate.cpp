#include "execute/evaluate.hpp"

#include "methods/common/channels.hpp"
#include "methods/levels/survey.hpp"

namespace clfilter::detail {
namespace {

/// What changes while an Evaluation runs.
class Evaluator {
 public:
  Evaluator(const Evaluation& evaluation, const Region& region)
      : lowering_(evaluation.lowering),
        graph_(evaluation.graph),
        evaluation_(evaluation),
        needed_(graph_.needs(region)),
        last_readers_(graph_.last_readers()),
        parts_(graph_.image_count()),
        share_(static_cast<double>(region.pixels()) /
               static_cast<double>(Region::whole(graph_.output()).pixels())) {}

  ImagePart lower() {
    Surroundings& surroundings = evaluation_.surroundings;
    const auto has_slices = [](const Shape& shape) { return shape.is_volume() || shape.frames > 1; };
    lowering_.is_flat = std::ranges::none_of(graph_.inputs, has_slices) && !graph_.takes_channels_apart();
    for (std::size_t index = 0; index < graph_.nodes.size();) {
      const Loop* loop = graph_.loop_around(index);
      lower_node(index++, loop == nullptr);
      if (loop != nullptr && index == loop->end && begins_another_round(*loop)) index = loop->first;
    }
    ImagePart& last = parts_.back();
    if (frames_a_pixel(graph_.output()) == 1) return std::move(last);
    const std::optional<Plane> given = surroundings.output(lowering_, last.region);
    const Plane out = given ? *given : lowering_.allocate(with_size(graph_.output(), last.region));
    frames_to_channels(lowering_, last.plane, out);
    return {out, last.region};
  }

 private:
  bool is_uncut() const { return evaluation_.measurements == nullptr; }

  void lower_node(std::size_t index, bool runs_once) {
    const Node& node = graph_.nodes[index];
    const ImageNumber result = graph_.inputs.size() + index;
    Region computed = needed_[result];
    std::vector<Plane> inputs = take_inputs(index, computed);
    const bool writes_output = runs_once && result + 1 == parts_.size() && frames_a_pixel(node.shape) == 1;
    const auto output_of_node = [&] {
      return writes_output ? evaluation_.surroundings.output(lowering_, computed) : std::nullopt;
    };
    evaluation_.surroundings.around_node(lowering_, node, [&] {
      if (is_uncut() && node.filter->properties.measures == Filter::Measures::always) {
        const Region whole = Region::whole(graph_.shape_of(node.inputs[0]));
        own_measurements_[node.key] = node.filter->measure_in_rounds([&](const Measurement& earlier) {
          return node.filter->measure({lowering_, inputs, whole, whole, earlier});
        });
        evaluation_.monitor.keep_table_of(node, own_measurements_[node.key]);
      }
      for (std::int64_t done = 0; done < node.iterations;)
        done += iterate(node, done, inputs, output_of_node);
    });
    parts_[result] = {std::move(inputs[0]), computed};
  }

  /// After the loop's last node. If a round follows, that node's result becomes the state.
  bool begins_another_round(const Loop& loop) {
    ImagePart& result = parts_[graph_.inputs.size() + loop.end - 1];
    bool goes_on = ++rounds_done_ < loop.rounds;
    // A comparison makes the host wait for the device, so they become rarer as the rounds go on.
    if (loop.is_until_stable && (rounds_done_ == next_comparison_ || !goes_on)) {
      next_comparison_ += 4 + rounds_done_ / 4;
      const bool has_changed = any_sample_differs(lowering_, graph_.nodes[loop.end - 1].real,
                                                  parts_[loop.state].plane, result.plane);
      if (has_changed && !goes_on)
        throw InvalidArgument("the image never stops changing; give a number of iterations");
      goes_on = has_changed;
    }
    if (goes_on) {
      parts_[loop.state] = std::exchange(result, {});
    } else {
      rounds_done_ = 0;
      next_comparison_ = first_comparison;
    }
    return goes_on;
  }

  Plane crop(const ImagePart& part, const Shape& whole, const Region& region) const {
    Rect area = rect_within(part.region, region);
    const std::size_t frames_each = frames_a_pixel(whole);
    area.frame *= frames_each;
    area.frames *= frames_each;
    return part.plane.crop(area);
  }

  /// The planes for a node, and through `result` the region that it computes from them, which is at least the
  /// one that `result` has at first. An image that no later node reads is let go of.
  std::vector<Plane> take_inputs(std::size_t index, Region& result) {
    const Node& node = graph_.nodes[index];
    std::vector<Plane> planes;
    std::vector<Shape> shapes;
    Region first;
    for (std::size_t k = 0; k < node.inputs.size(); ++k) {
      const ImagePart& part = part_of(node.inputs[k]);
      Region region = graph_.needs(node, k, result);
      // A lone input keeps its columns, and with them the alignment that the faster schedules need.
      // Whole rows have no halo, and so their edges must be the plane's.
      if (node.inputs.size() == 1 && !node.filter->properties.moves_pixels &&
          region.axes[0] != Region::whole(graph_.shape_of(node.inputs[0])).axes[0])
        region.axes[0] = part.region.axes[0];
      shapes.push_back(planes.emplace_back(crop(part, graph_.shape_of(node.inputs[k]), region)).shape);
      if (k == 0) first = region;
    }
    placement_ = {first, result, Region::whole(node.shape).pixels()};
    for (const ImageNumber input : node.inputs) {
      if (last_readers_[input] == index) parts_[input] = {};
    }
    if (node.filter->properties.moves_pixels) return planes;
    // Where the result is larger than was asked for, it has the first input's halo, and starts where that
    // does.
    const Region size = Region::whole(node.filter->output_shape(shapes, node.iterations));
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      if (size.axes[axis].size != result.axes[axis].size)
        result.axes[axis] = {first.axes[axis].begin, size.axes[axis].size};
    }
    return planes;
  }

  /// The graph's inputs come to the device when they are first read.
  const ImagePart& part_of(ImageNumber image) {
    if (parts_[image].plane.buffer) return parts_[image];
    const Plane given = evaluation_.surroundings.fetch(lowering_, image, needed_[image]);
    parts_[image] = {as_filters_take(lowering_, given), needed_[image]};
    return parts_[image];
  }

  /// Does as many iterations after the first `done` as one call can, and says how many. The result takes the
  /// place of the first input.
  template <class Output>
  int iterate(const Node& node, std::int64_t done, std::vector<Plane>& inputs, const Output& output) {
    const Filter& filter = *node.filter;
    const std::int64_t left = node.iterations - done;
    auto count = static_cast<int>(
        left > 1 ? std::min<std::int64_t>(left, filter.iterations_at_once(lowering_, inputs[0])) : 1);
    std::optional<Plane> out = count == left ? output() : std::nullopt;
    // Iterations that share a call cannot change the type or write unaligned rows, so the last then goes
    // alone.
    if (count == left && count > 1 && (node.shape.type != inputs[0].shape.type || (out && !out->aligned()))) {
      --count;
      out.reset();
    }
    if (!out) {
      std::vector<Shape> shapes(inputs.size());
      std::ranges::transform(inputs, shapes.begin(), &Plane::shape);
      Shape shape = with_type(filter.properties.moves_pixels ? with_size(node.shape, placement_.wanted)
                                                             : filter.output_shape(shapes, count),
                              count == left ? node.shape.type : node.real);
      shape.channels = channels_at_once(node.shape);
      shape.frames = (filter.properties.moves_pixels ? placement_.wanted : placement_.held).axes[3].size *
                     frames_a_pixel(node.shape);
      out = count > 1 ? lowering_.allocate(shape) : lowering_.allocate_image(shape);
    }
    // A caller's plane need not say that it has alpha.
    out->shape.alpha = node.shape.alpha && frames_a_pixel(node.shape) == 1;

    Monitor& monitor = evaluation_.monitor;
    lowering_.begin_iterations(count * share_);
    filter.run({lowering_, inputs, *out, placement_, node.first_iteration + done, count, is_uncut(),
                is_uncut() ? own_measurements_ : *evaluation_.measurements, state_, monitor.warn,
                monitor.noting(node)});
    inputs[0] = std::move(*out);
    return count;
  }

  Lowering& lowering_;
  const Graph& graph_;
  const Evaluation& evaluation_;
  std::vector<Region> needed_;
  std::vector<std::size_t> last_readers_;
  std::vector<ImagePart> parts_;
  double share_;           ///< Of the output, that the region is.
  Placement placement_{};  ///< Of the node that runs.
  static constexpr std::int64_t first_comparison = 4;
  std::int64_t rounds_done_ = 0, next_comparison_ = first_comparison;  ///< Of the loop that runs.
  Measurements own_measurements_;
  std::any state_;
};

}  // namespace

Plane RunSurroundings::fetch(Lowering& lowering, ImageNumber input, const Region& region) {
  const InputImage& image = inputs_[input];
  if (!image.host()) return image.fetch(session_, lowering, region);
  Plane plane;
  monitor_.time_upload([&] { plane = image.fetch(session_, lowering, region); });
  return plane;
}

void RunSurroundings::around_node(Lowering& lowering, const Node& node, const std::function<void()>& lower) {
  if (!monitor_.is_timing()) return lower();
  lowering.flush();
  monitor_.time_node(session_, node, [&] {
    lowering.summary = {};
    lower();
    lowering.flush();
    return lowering.summary;
  });
}

Plane as_filters_take(Lowering& lowering, const Plane& input) {
  return frames_a_pixel(input.shape) > 1 ? channels_to_frames(lowering, input) : input;
}

ImagePart Evaluation::lower(const Region& region) const { return Evaluator(*this, region).lower(); }

}  // namespace clfilter::detail
