#pragma once

#include "graph/descriptor.hpp"

namespace clfilter::detail {

/// Turns steps into a graph. Each step's Descriptor::plan() is given this, and adds nodes to the result so
/// far.
class GraphBuilder {
 public:
  /// The filter that multiplies by a gain and changes the type.
  using MakeConversion = std::shared_ptr<const Filter> (*)(SampleType real, double gain);

  /// The graph has at least one node.
  static Graph build(const Steps& steps, const Shape& input, SampleType output,
                     MakeConversion make_conversion);

  /// The type of all arithmetic.
  SampleType real() const { return graph_.real; }
  const Shape& pipeline_input() const { return graph_.inputs[0]; }
  /// The result so far.
  ImageNumber current() const { return current_; }
  /// The number that the result of the next node will have.
  ImageNumber next() const { return graph_.image_count(); }
  Shape shape() const { return graph_.shape_of(current_); }
  /// The image that the step was given for a parameter.
  ImageNumber image(std::string_view parameter) const;

  /// The type for the step's last node: the pipeline's output type if the step is the last, and otherwise
  /// `exact`, which holds the step's results without rounding them.
  SampleType result_type(SampleType exact) const { return last_type_.value_or(exact); }

  /// Adds a node on the result so far, and makes its result that.
  ImageNumber add(std::shared_ptr<const Filter> filter, SampleType type, std::int64_t iterations = 1);
  ImageNumber add(std::shared_ptr<const Filter> filter, std::vector<ImageNumber> inputs, SampleType type,
                  std::int64_t iterations = 1);
  /// The image in another type, with a node for that if it needs one.
  ImageNumber converted(ImageNumber image, SampleType type, double gain = 1);
  /// Goes over to `real`, if the samples so far cannot hold the border's constant.
  void admit(const Border& border);

  /// Throws for a window with a depth on a flat image.
  void require_room_for(Window window) const;
  /// For the warning when an integer result clips.
  void note_weight_sum(double sum);

 private:
  GraphBuilder(Graph graph, MakeConversion make_conversion)
      : graph_(std::move(graph)), make_conversion_(make_conversion) {}

  Graph graph_;
  MakeConversion make_conversion_;
  ImageNumber current_ = 0;
  const Step* step_ = nullptr;
  ImageNumber steps_first_image_ = 1;
  std::optional<SampleType> last_type_;
};

}  // namespace clfilter::detail
