// A plan's nodes. Images go by number: the graph's inputs first, and then the result of each node.
#pragma once

#include "graph/filter.hpp"
#include "graph/meaning.hpp"
#include "graph/region.hpp"

namespace clfilter::detail {

using ImageNumber = std::size_t;

/// A filter on some images. Each further iteration takes the last one's result, as `real`, for its first
/// input.
struct Node {
  std::shared_ptr<const Filter> filter;
  std::vector<ImageNumber> inputs;
  Shape shape;  ///< Of its result.
  /// The number of its result in the whole plan. Its measurement and its line of the report go by it.
  ImageNumber key;
  SampleType real;  ///< The type of its arithmetic.
  std::int64_t iterations = 1;
  std::int64_t first_iteration = 0;  ///< Above 0 where an earlier pass has done some.
};

/// Neighbouring nodes that run several times. After each round, the last one's result takes the place of the
/// image `state`, which nothing outside the loop reads.
struct Loop {
  std::size_t first, end;  ///< Indices of nodes.
  ImageNumber state;
  std::int64_t rounds;
  /// It ends once a round changes nothing, and `rounds` is only a limit. Such a loop needs its whole image on
  /// the device.
  bool is_until_stable = false;
};

/// Where an image of a plan lies in the given image that it comes from.
struct Place {
  bool operator==(const Place&) const = default;

  ImageNumber input;
  PixelMap to_input{};
};

/// A step lays one image over another of this size, pixel by pixel.
struct Overlay {
  std::string step;
  Place first, second;
  std::size_t width, height;
};

/// It depends on the steps and the shapes alone, never on the device, and holds no pixels.
struct Graph {
  std::size_t image_count() const { return inputs.size() + nodes.size(); }
  const Shape& shape_of(ImageNumber image) const {
    return image < inputs.size() ? inputs[image] : nodes[image - inputs.size()].shape;
  }
  const Shape& output() const { return nodes.back().shape; }
  std::vector<Shape> input_shapes(const Node& node) const;

  /// The region of the node's input `k` that `region` of its result depends on.
  Region needs(const Node& node, std::size_t k, const Region& region) const;
  /// The region of each image that `region` of the output depends on.
  std::vector<Region> needs(const Region& region) const;
  /// Null for a node that is in none.
  const Loop* loop_around(std::size_t index) const;
  /// Of all nodes, in all rounds.
  double total_iterations() const;
  bool repeats_until_stable() const { return std::ranges::any_of(loops, &Loop::is_until_stable); }
  /// Whether a loop repeats until nothing changes, or a filter needs whole frames.
  bool needs_whole_frames() const;
  /// For each image, the index of the last node that reads it. What a loop reads from outside counts as read
  /// by the node after the loop.
  std::vector<std::size_t> last_readers() const;
  /// The most device memory that computing `region` of the output takes at a time.
  std::size_t device_bytes(const Region& region) const;
  /// Whether it needs images beside its inputs and its output.
  bool has_scratch() const;

  /// It follows the first input of each node.
  Place place_of(ImageNumber image) const;
  /// Whether a node measures, repeats, needs whole frames, wraps or reads out of order.
  bool needs_whole_image() const;
  /// Whether a node wraps or reads out of order.
  bool reads_out_of_order() const;
  /// Whether filters get the channels of any of its images as frames.
  bool takes_channels_apart() const;

  /// The widest type of its arithmetic. See GraphBuilder::real().
  SampleType real;
  std::vector<Shape> inputs{};
  /// Each comes after those that it reads. All lead to a table, or to the last, whose result is the output.
  std::vector<Node> nodes{};
  std::vector<Loop> loops{};  ///< None is inside another.
  /// Of the first weights that are likely to make an integer image clip.
  std::optional<double> suspect_weight_sum{};
  bool raises_peaks = false;  ///< Even a few samples that clip at the top are worth a warning.
  /// For each run, from what the plan alone shows.
  std::vector<Message> warnings{};
  Meaning meaning{};  ///< Of the output.
  double gain = 1;    ///< What the change of type multiplies samples by.
  std::vector<Overlay> overlays{};
};

}  // namespace clfilter::detail
