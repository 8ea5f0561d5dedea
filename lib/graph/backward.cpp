// Turns a plan into that of a gradient: its nodes are gone through backwards, and each one's rule adds new
// ones.

#include <clfilter/error.hpp>

#include <numeric>

#include "graph/builder.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// For each image, whether `last` is computed from it.
std::vector<bool> sources_of(const Graph& graph, ImageNumber last) {
  std::vector<bool> is_source(graph.image_count());
  is_source[last] = true;
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    if (!is_source[graph.inputs.size() + index]) continue;
    for (const ImageNumber input : graph.nodes[index].inputs) is_source[input] = true;
  }
  return is_source;
}

/// For each image, whether it is computed from `first`.
std::vector<bool> results_of(const Graph& graph, ImageNumber first) {
  std::vector<bool> is_result(graph.image_count());
  is_result[first] = true;
  for (const Node& node : graph.nodes)
    is_result[node.key] =
        std::ranges::any_of(node.inputs, [&](ImageNumber input) { return is_result[input]; });
  return is_result;
}

/// For each image, how often the nodes that count read it.
std::vector<int> readers_of(const Graph& graph, const std::vector<bool>& counts) {
  std::vector<int> readers(graph.image_count());
  for (const Node& node : graph.nodes) {
    for (const ImageNumber input : node.inputs) readers[input] += counts[node.key] ? 1 : 0;
  }
  return readers;
}

/// Of the forward nodes, only those stay whose results a rule reads.
void drop_unread_nodes(Graph& graph) {
  const std::vector<bool> is_read = sources_of(graph, graph.image_count() - 1);
  std::vector<ImageNumber> numbers(graph.image_count());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::erase_if(graph.nodes, [&](const Node& node) { return !is_read[node.key]; });
  for (ImageNumber next = graph.inputs.size(); Node & node : graph.nodes) {
    for (ImageNumber& input : node.inputs) input = numbers[input];
    numbers[node.key] = next;
    node.key = next++;
  }
}

}  // namespace

void GraphBuilder::refuse_gradient(std::string_view step) const {
  throw InvalidArgument(cat(step, " has no gradient", graph_.inputs[0].alpha ? " on an image with alpha" : "",
                            "; apply it to a tensor that is detached"));
}

void GraphBuilder::require_few_rounds(std::int64_t rounds) const {
  constexpr std::int64_t most_rounds = 1000;
  if (rounds > most_rounds)
    throw InvalidArgument(cat("a gradient goes back through at most ", most_rounds, " rounds, not ", rounds));
}

void GraphBuilder::set_gradient_rule(GradientRule rule) {
  if (wants_gradient_) tape_[current_].rule = std::move(rule);
}

void GraphBuilder::go_back(ImageNumber gradient, ImageNumber wanted, SampleType type) {
  if (!has_same_size(shape_of(gradient), shape()))
    throw InvalidArgument(
        cat("the result is ", to_string(shape()), ", but its gradient ", to_string(shape_of(gradient))));
  const std::vector<bool> counts = sources_of(graph_, current_);
  const std::vector<bool> depends = results_of(graph_, wanted);
  for (const auto& [image, entry] : tape_) {
    if (counts[image] && !entry.rule) refuse_gradient(entry.step);
  }
  wants_gradient_ = false;
  missing.reset();
  std::map<ImageNumber, ImageNumber> gradients{{current_, gradient}};
  std::vector<int> readers_left = readers_of(graph_, counts);
  for (const Node& node : graph_.nodes) shared_.insert(node.key);
  for (ImageNumber result = current_; !is_given(result); --result) {
    if (!counts[result] || !depends[result]) continue;
    const std::vector<ImageNumber> inputs = graph_.nodes[result - graph_.inputs.size()].inputs;
    shared_.insert(gradients.at(result));
    for (std::size_t which = 0; which < inputs.size(); ++which) {
      const ImageNumber input = inputs[which];
      if (!depends[input]) continue;
      // Only the last node rounds to the output's type.
      const SampleType own_type = --readers_left[input] == 0 && input == wanted ? type : real();
      const bool is_first = !gradients.contains(input);
      current_ = gradients.at(result);
      tape_.at(result).rule(*this, {result, inputs, which, is_first ? own_type : real()});
      if (!is_first)
        services_.add_expression(*this, "gradient", first_sample() + second_sample(), gradients[input],
                                 own_type);
      gradients[input] = current_;
    }
  }
  current_ = gradients.contains(wanted) ? gradients[wanted] : wanted;
  if (!gradients.contains(wanted))
    services_.add_expression(*this, "gradient", Expression(Operator::zero), {}, type);
  if (is_given(current_) || current_ + 1 != next() || shape().type != type)
    add(services_.make_conversion(real(), 1), type);
  drop_unread_nodes(graph_);
  graph_.overlays.clear();
  graph_.warnings.clear();
  graph_.suspect_weight_sum.reset();
}

}  // namespace clfilter::detail
