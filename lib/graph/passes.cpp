#include "graph/passes.hpp"

namespace clfilter::detail {
namespace {

Halo::Edge edge_of(const Node& node) { return node.filter->properties.halo.edge; }

}  // namespace

std::size_t PassCutter::next_edge_of_loop() const {
  for (const Loop& loop : plan_.loops) {
    if (next_node_ < loop.end) return next_node_ < loop.first ? loop.first : loop.end;
  }
  return plan_.nodes.size();
}

/// For each node from the next on, as far as one pass can go.
std::vector<std::int64_t> PassCutter::iterations_that_fit(const PerAxis<std::size_t>& overlap) const {
  std::vector<std::int64_t> counts;
  if (const Loop* loop = plan_.loop_around(next_node_); loop != nullptr && loop->is_until_stable) {
    for (std::size_t index = loop->first; index < loop->end; ++index)
      counts.push_back(plan_.nodes[index].iterations);
    return counts;
  }
  PerAxis<std::size_t> room = overlap;
  Halo::Edge edge = Halo::Edge::none;
  for (std::size_t index = next_node_, end = next_edge_of_loop(); index < end; ++index) {
    const Node& node = plan_.nodes[index];
    const Filter::Properties& properties = node.filter->properties;
    const bool measures = properties.measures != Filter::Measures::never;
    const std::int64_t left = node.iterations - (counts.empty() ? next_iteration_ : 0);
    auto count = static_cast<std::size_t>(measures ? 1 : left);
    for (std::size_t axis = 0; axis < Region::axis_count; ++axis) {
      if (const std::size_t each = properties.halo.overlap(axis); each != 0)
        count = std::min(count, room[axis] / each);
    }
    const bool edges_agree =
        edge == Halo::Edge::none || edge_of(node) == Halo::Edge::none || edge == edge_of(node);
    if (!counts.empty() && (count == 0 || measures || properties.needs_whole_frames || !edges_agree)) break;

    count = std::max<std::size_t>(count, 1);
    counts.push_back(static_cast<std::int64_t>(count));
    const bool is_read_later = readers_[node.key] > index;
    if (counts.back() < left || properties.is_anchored || properties.needs_whole_frames || !is_read_later)
      break;
    for (std::size_t axis = 0; axis < Region::axis_count; ++axis)
      room[axis] -= std::min(room[axis], count * properties.halo.overlap(axis));
    if (edge_of(node) != Halo::Edge::none) edge = edge_of(node);
  }
  return counts;
}

/// Whether, of the next nodes with so many iterations, only the last has a result that is read after them.
bool PassCutter::has_one_output(const std::vector<std::int64_t>& counts) const {
  const std::size_t end = next_node_ + counts.size();
  const Node& last = plan_.nodes[end - 1];
  // A node that is left unfinished reads all its inputs again, but for the first.
  const auto read_again =
      std::span(last.inputs).subspan(counts.back() < last.iterations ? 1 : last.inputs.size());
  for (ImageNumber result = plan_.nodes[next_node_].key; result < last.key; ++result) {
    if (readers_[result] >= end || std::ranges::count(read_again, result) != 0) return false;
  }
  return true;
}

Shape PassCutter::shape_after(const Node& node, std::int64_t iterations) const {
  if (iterations == node.iterations) return node.shape;
  return with_type(node.filter->output_shape(plan_.input_shapes(node), iterations), node.real);
}

Pass PassCutter::next(const PerAxis<std::size_t>& overlap) {
  std::vector<std::int64_t> counts = iterations_that_fit(overlap);
  while (!has_one_output(counts)) counts.pop_back();

  Pass pass{{plan_.real}};
  const Loop* loop = plan_.loop_around(next_node_);
  const ImageNumber first_result = plan_.nodes[next_node_].key;
  const auto take_input = [&](ImageNumber image, const Shape& shape) {
    const auto known = static_cast<std::size_t>(std::ranges::find(pass.inputs, image) - pass.inputs.begin());
    if (known == pass.inputs.size()) {
      pass.inputs.push_back(image);
      pass.graph.inputs.push_back(shape);
    }
    return known;
  };
  // The nodes' own results get their numbers last, because those follow the numbers of all inputs.
  std::vector<std::pair<std::size_t, std::size_t>> inner_inputs;
  for (const std::int64_t count : counts) {
    const Node& whole = plan_.nodes[next_node_];
    Node node{whole.filter,   whole.inputs, shape_after(whole, next_iteration_ + count),
              whole.key,      whole.real,   count,
              next_iteration_};
    for (std::size_t k = 0; k < node.inputs.size(); ++k) {
      ImageNumber& input = node.inputs[k];
      if (k == 0 && next_iteration_ > 0) {
        input = take_input(whole.key, shape_after(whole, next_iteration_));
      } else if (input < first_result) {
        input = take_input(input, plan_.shape_of(input));
      } else {
        inner_inputs.emplace_back(pass.graph.nodes.size(), k);
      }
    }
    pass.graph.nodes.push_back(std::move(node));
    pass.output = whole.key;
    next_iteration_ = (next_iteration_ + count) % whole.iterations;
    if (next_iteration_ == 0) ++next_node_;
  }
  for (const auto& [index, k] : inner_inputs)
    pass.graph.nodes[index].inputs[k] += pass.inputs.size() - first_result;
  if (loop != nullptr && next_node_ == loop->end) end_round(*loop, pass);
  return pass;
}

void PassCutter::end_round(const Loop& loop, Pass& pass) {
  if (loop.is_until_stable) {
    const auto state =
        static_cast<ImageNumber>(std::ranges::find(pass.inputs, loop.state) - pass.inputs.begin());
    pass.graph.loops.push_back({0, pass.graph.nodes.size(), state, loop.rounds, true});
  } else if (++rounds_done_ < loop.rounds) {
    pass.output = loop.state;
    next_node_ = loop.first;
  } else {
    rounds_done_ = 0;
  }
}

bool PassCutter::will_read(ImageNumber image) const {
  if (is_done()) return false;
  const Node& node = plan_.nodes[next_node_];
  // A node that has begun goes on from its own result, and is done with its first input.
  const bool is_left_behind =
      next_iteration_ > 0 && readers_[image] == next_node_ &&
      std::find(node.inputs.begin() + 1, node.inputs.end(), image) == node.inputs.end();
  return image == node.key || (readers_[image] >= next_node_ && !is_left_behind);
}

}  // namespace clfilter::detail
