// Cuts a plan into passes, for an image that runs in bands.
//
// A new pass starts where a node needs a measurement of a whole image, where halos that wrap meet halos that
// do not, where the halos together grow too large, after an anchored filter, around one that needs whole
// frames, and with each round of a loop. Between two passes, images wait in host memory.
#pragma once

#include "graph/graph.hpp"

namespace clfilter::detail {

/// A part of a plan whose bands do not depend on one another. Only its first node may measure.
struct Pass {
  bool measures() const { return graph.nodes[0].filter->properties.measures != Filter::Measures::never; }
  /// So many of the graph's inputs, from the first on, are read for that.
  std::size_t measured_inputs() const {
    const Node& node = graph.nodes[0];
    return std::ranges::max(std::span(node.inputs).first(node.filter->properties.measured_inputs)) + 1;
  }

  Graph graph;
  /// The plan's numbers for the graph's inputs and its output. A node that is left unfinished has its number
  /// as both, and a round that is not a loop's last gives the loop's state.
  std::vector<ImageNumber> inputs{};
  ImageNumber output = 0;
};

/// Makes the passes one by one, because a plan may have a million iterations.
class PassCutter {
 public:
  explicit PassCutter(const Graph& plan) : plan_(plan), readers_(plan.last_readers()) {}

  bool is_done() const { return next_node_ == plan_.nodes.size(); }
  /// Its bands overlap by at most `overlap`, unless a single iteration needs more.
  Pass next(const PerAxis<std::size_t>& overlap);
  /// Whether a pass that is still to come reads the image.
  bool will_read(ImageNumber image) const;

 private:
  std::vector<std::int64_t> iterations_that_fit(const PerAxis<std::size_t>& overlap) const;
  /// The index of the first node that cannot be in the next pass because of a loop.
  std::size_t next_edge_of_loop() const;
  /// Goes back to the start of the loop that the pass has been in, if that has rounds left.
  void end_round(const Loop& loop, Pass& pass);
  bool has_one_output(const std::vector<std::int64_t>& counts) const;
  Shape shape_after(const Node& node, std::int64_t iterations) const;

  const Graph& plan_;
  std::vector<std::size_t> readers_;
  std::size_t next_node_ = 0;
  std::int64_t next_iteration_ = 0;
  std::int64_t rounds_done_ = 0;
};

}  // namespace clfilter::detail
