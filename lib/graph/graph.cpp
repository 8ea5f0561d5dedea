#include "graph/graph.hpp"

#include <numeric>

namespace clfilter::detail {
namespace {

/// The additions stand for padding and aprons.
std::size_t scratch_bytes(const Shape& shape, const Region& region) {
  return (region.axes[0].size + 16) * region.axes[1].size * region.axes[2].size * region.axes[3].size *
         shape.pixel_bytes() / 8 * 9;
}

/// Of a node's input or result, which has no padding if it is a long column.
std::size_t plane_bytes(const Shape& shape, const Region& region) {
  const bool is_gapless = is_long_column(with_size(shape, region.axes[0].size, region.axes[1].size));
  return is_gapless ? region.pixels() * shape.pixel_bytes() / 8 * 9 : scratch_bytes(shape, region);
}

}  // namespace

std::vector<Shape> Graph::input_shapes(const Node& node) const {
  std::vector<Shape> shapes;
  shapes.reserve(node.inputs.size());
  for (const ImageNumber input : node.inputs) shapes.push_back(shape_of(input));
  return shapes;
}

Region Graph::needs(const Node& node, std::size_t k, const Region& region) const {
  return node.filter->needs(k, Region::whole(shape_of(node.inputs[k])), region, node.iterations);
}

std::vector<Region> Graph::needs(const Region& region) const {
  std::vector<Region> regions(image_count());
  // A run that is not cut into passes measures, wraps and anchors on whole images, even before a crop.
  const auto is_anchored = [](const Node& node) { return node.filter->properties.is_anchored; };
  const bool is_all = region == Region::whole(output());
  if (needs_whole_frames() || (is_all && (needs_whole_image() || std::ranges::any_of(nodes, is_anchored)))) {
    for (ImageNumber image = 0; image < regions.size(); ++image) {
      regions[image] = Region::whole(shape_of(image));
      if (!is_all) regions[image].axes[3] = region.axes[3];
    }
    return regions;
  }
  std::vector<bool> is_needed(image_count());
  regions.back() = region;
  for (std::size_t index = nodes.size(); index-- > 0;) {
    const Node& node = nodes[index];
    for (std::size_t k = 0; k < node.inputs.size(); ++k) {
      const ImageNumber input = node.inputs[k];
      const Region needed = needs(node, k, regions[inputs.size() + index]);
      regions[input] = is_needed[input] ? hull(regions[input], needed) : needed;
      is_needed[input] = true;
    }
  }
  return regions;
}

const Loop* Graph::loop_around(std::size_t index) const {
  const auto found =
      std::ranges::find_if(loops, [&](const Loop& loop) { return loop.first <= index && index < loop.end; });
  return found != loops.end() ? &*found : nullptr;
}

bool Graph::needs_whole_frames() const {
  return repeats_until_stable() || std::ranges::any_of(nodes, [](const Node& node) {
           return node.filter->properties.needs_whole_frames;
         });
}

double Graph::total_iterations() const {
  double total = 0;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Loop* loop = loop_around(index);
    total += static_cast<double>(nodes[index].iterations) *
             static_cast<double>(loop != nullptr ? loop->rounds : 1);
  }
  return total;
}

std::vector<std::size_t> Graph::last_readers() const {
  std::vector<std::size_t> readers(image_count());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Loop* loop = loop_around(index);
    for (const ImageNumber input : nodes[index].inputs)
      readers[input] = loop != nullptr && input < inputs.size() + loop->first ? loop->end : index;
  }
  return readers;
}

std::size_t Graph::device_bytes(const Region& region) const {
  // A result is as large as its first input, halo and all, until it is let go of.
  std::vector<Region> held = needs(region);
  const std::vector<std::size_t> readers = last_readers();
  std::vector<std::size_t> alive(image_count());
  std::size_t most = 0;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    const Filter::Properties& properties = node.filter->properties;
    const ImageNumber result = inputs.size() + index;
    if (node.inputs.size() == 1 && !properties.moves_pixels) held[result] = held[node.inputs[0]];
    for (const ImageNumber input : node.inputs) alive[input] = plane_bytes(shape_of(input), held[input]);
    alive[result] = plane_bytes(node.shape, held[result]);

    const std::size_t reals = std::max(
        (properties.is_turned ? plane_bytes : scratch_bytes)(with_type(node.shape, node.real), held[result]),
        properties.moves_pixels ? scratch_bytes(with_type(node.shape, node.real), held[node.inputs[0]]) : 0);
    Region shrunk = held[node.inputs[0]];
    shrunk.axes[1] = held[result].axes[1];
    const std::size_t for_shrinking =
        properties.shrinks_rows_first ? scratch_bytes(with_type(node.shape, node.real), shrunk) : 0;
    const std::size_t ends = alive[node.inputs[0]] + alive[result];
    const std::size_t between_iterations = node.iterations > 1 ? 2 * reals - std::min(ends, 2 * reals) : 0;
    const Loop* loop = loop_around(index);
    const std::size_t for_comparing = loop != nullptr && loop->is_until_stable ? reals : 0;
    most = std::max(most, std::reduce(alive.begin(), alive.end()) + between_iterations + for_comparing +
                              for_shrinking + properties.scratch * reals + properties.fixed_bytes);
    for (const ImageNumber input : node.inputs) alive[input] = readers[input] == index ? 0 : alive[input];
  }
  constexpr std::size_t small_tables = 1024;
  const std::size_t interleaved =
      takes_channels_apart()
          ? std::max(scratch_bytes(with_type(inputs[0], real), held[0]), scratch_bytes(output(), held.back()))
          : 0;
  return most + interleaved + small_tables * region.axes[3].size;
}

Place Graph::place_of(ImageNumber image) const {
  Place place{image};
  while (place.input >= inputs.size()) {
    const Node& node = nodes[place.input - inputs.size()];
    place = {node.inputs[0], node.filter->source_of_pixels(node.iterations).after(place.to_input)};
  }
  return place;
}

bool Graph::needs_whole_image() const {
  return !loops.empty() || needs_whole_frames() || reads_out_of_order() ||
         std::ranges::any_of(nodes, [](const Node& node) {
           return node.filter->properties.measures != Filter::Measures::never;
         });
}

bool Graph::reads_out_of_order() const {
  return std::ranges::any_of(nodes, [](const Node& node) {
    return node.filter->properties.reads_out_of_order ||
           node.filter->properties.halo.edge == Halo::Edge::wraps;
  });
}

bool Graph::takes_channels_apart() const {
  const auto is_apart = [](const Shape& shape) { return frames_a_pixel(shape) > 1; };
  return std::ranges::any_of(inputs, is_apart) || std::ranges::any_of(nodes, is_apart, &Node::shape);
}

bool Graph::has_scratch() const {
  const Filter::Properties& first = nodes[0].filter->properties;
  return takes_channels_apart() || nodes.size() > 1 || nodes[0].iterations > 1 || first.scratch > 0 ||
         first.shrinks_rows_first || first.may_use_spare_plane;
}

}  // namespace clfilter::detail
