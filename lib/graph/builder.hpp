#pragma once

#include <set>

#include "graph/branches.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

/// What a gradient's rule is told of its node.
struct BackwardCall {
  ImageNumber input() const { return inputs[which]; }

  ImageNumber result;
  std::vector<ImageNumber> inputs;
  std::size_t which;  ///< The input whose gradient is wanted.
  SampleType type;    ///< For that gradient.
};

/// Adds the nodes that take the result so far, which is the gradient of a node's result, to that of one
/// input.
using GradientRule = std::function<void(GraphBuilder&, const BackwardCall&)>;

/// Turns steps into a graph. Each step's Descriptor::plan() is given this, and adds nodes to the result so
/// far.
class GraphBuilder {
 public:
  /// What the operations lend to every plan.
  struct Services {
    /// The filter that multiplies by a gain and changes the type.
    std::shared_ptr<const Filter> (*make_conversion)(SampleType real, double gain);
    /// Adds the nodes from the last step's result to the output.
    void (*add_ending)(GraphBuilder& builder);
    /// As in operations/pointwise/adding.hpp.
    void (*add_expression)(GraphBuilder& builder, const char* name, const Expression& expression,
                           std::optional<ImageNumber> second, SampleType type);
  };

  /// The graph has at least one node.
  static Graph build(const Steps& steps, const Shape& input, const Meaning& meaning, SampleType output,
                     const Services& services);

  /// The type of arithmetic: f64 if an input or the output is f64 or of 32-bit integers, else f32. Labels
  /// make it f64 only from the step on that computes with them.
  SampleType real() const { return graph_.real; }
  /// To be called before arithmetic on an image that may hold labels.
  void widen_for(ImageNumber image) {
    if (real_for(shape_of(image).type) == SampleType::f64) graph_.real = SampleType::f64;
  }
  /// With the type that the input stands for.
  Shape pipeline_input() const { return with_type(graph_.inputs[0], input_); }
  /// The result so far.
  ImageNumber current() const { return current_; }
  /// The number that the result of the next node will have.
  ImageNumber next() const { return graph_.image_count(); }
  Shape shape() const { return graph_.shape_of(current_); }
  const Shape& shape_of(ImageNumber image) const { return graph_.shape_of(image); }
  /// The image that the step was given for a parameter, or the one at `index` among several.
  ImageNumber image(std::string_view parameter, std::size_t index = 0) const;
  /// Whether an image comes from the caller, and not from a node.
  bool is_given(ImageNumber image) const { return image < graph_.inputs.size(); }
  /// Says that the step will read an image again, so that no expression may join the node that gives it.
  void keep_for_later(ImageNumber image) { shared_.insert(image); }
  /// Makes an earlier image the result so far.
  void go_on_from(ImageNumber image) { current_ = image; }

  /// The type that the output stands for, and the one that it has. They differ where floats with NaN stand
  /// for integers of which some are missing. Before a result such as labels, steps take it to be the input's.
  SampleType output_type() const { return output_; }
  SampleType stored_output_type() const { return stored_output_; }
  /// What the result is multiplied by after the last step.
  double output_gain() const { return graph_.gain; }
  /// The sample that becomes the output's full scale.
  double full_output() const { return full_scale(output_) / graph_.gain; }

  /// Of the result so far. A step whose Effect is `computes` or `states` changes it.
  Meaning meaning;
  /// Of an image that the step was given.
  const Meaning& meaning_of(std::string_view parameter, std::size_t index = 0) const;

  /// The type for the step's last node: the pipeline's output type if the step is the last, and otherwise
  /// `exact`, which holds the step's results without rounding them.
  SampleType result_type(SampleType exact) const { return last_type_.value_or(exact); }

  /// Calls `add`, whose nodes are not the step's last, whatever result_type() would say.
  void add_early(const std::function<void()>& add);
  /// Whether the step was given a length with a unit, which has become pixels by now.
  bool step_has_units() const { return has_units(step_->descriptor->operation, *step_->settings); }
  /// Whether the step's result is the output.
  bool is_last_step() const { return is_last_step_; }
  /// The size of a pixel of the result so far.
  Spacing spacing() const;

  /// Adds a node on the result so far, and makes its result that.
  ImageNumber add(std::shared_ptr<const Filter> filter, SampleType type, std::int64_t iterations = 1);
  ImageNumber add(std::shared_ptr<const Filter> filter, std::vector<ImageNumber> inputs, SampleType type,
                  std::int64_t iterations = 1);
  /// Has the node that gave the result so far apply the expression too, if it can and no other step reads it.
  bool join_last(const Expression& expression, std::optional<ImageNumber> second, SampleType type);
  /// Repeats what `add_round` adds, which must keep the size of the result so far. Each round ends in the
  /// type that it began with. Without a number of rounds, it goes on until one changes nothing.
  void repeat(std::optional<std::int64_t> rounds, const std::function<void()>& add_round);
  /// The image in another type, with a node for that if it needs one.
  ImageNumber converted(ImageNumber image, SampleType type, double gain = 1);
  /// Gives the border as filters take it: `ignore` is a constant of NaN. It goes over to `real`, if the
  /// samples so far cannot hold the border's constant.
  [[nodiscard]] Border admit(const Border& border);

  /// Whether the plan is for a gradient. Nodes then neither join nor repeat, and each needs a rule.
  bool wants_gradient() const { return wants_gradient_; }
  /// For the node that was added last.
  void set_gradient_rule(GradientRule rule);
  /// Throws if that many rounds are too many to be written out.
  void require_few_rounds(std::int64_t rounds) const;

  /// For a step that picks samples under some of its settings, and under these computes new ones. It throws
  /// for classes, and names the setting that would take them.
  void compute_new_samples(const Mention& for_classes);
  /// For a step that takes means. Throws if the samples are labels.
  void refuse_mixing_labels() const;

  /// Throws for a window with a depth on a flat image.
  void require_room_for(Window window) const;
  /// For the warning when an integer result clips.
  void note_weight_sum(double sum);
  /// Likewise, for arithmetic without weights, which is likely to leave the range at its top or at its
  /// bottom.
  void expect_clipping(bool at_top) { note_weight_sum(at_top ? INFINITY : -INFINITY); }
  /// Likewise, for a step after which even a few clipped samples matter.
  void expect_clipped_peaks() {
    graph_.suspect_weight_sum = INFINITY;
    graph_.raises_peaks = true;
  }
  void warn(const Message& warning) { graph_.warnings.push_back(warning); }

  /// The pipeline has been given a spacing, or `auto` for the input's, and so distances are in its unit.
  bool measures_in_units = false;
  /// The steps work in linear light, and the output is brought back to sRGB.
  bool is_linear = false;

  /// In a pipeline with missing samples. Between its steps they are NaN.
  struct Missing {
    double value;  ///< What marks them in the inputs. It may be NaN.
    bool fill;
    std::optional<double> out_value;  ///< And in the output, if the caller has chosen that.
    bool may_occur = false;           ///< An input can hold one.
    /// The node that does no more than turn the input's value into NaN.
    std::optional<ImageNumber> marking{};
  };
  std::optional<Missing> missing;
  /// Whether the result so far can hold missing samples.
  bool may_have_missing() const { return missing && !is_integer(shape().type); }
  bool fills_missing() const { return missing && missing->fill; }
  /// For a filter that can tell missing samples by their value: drops the `marking` node, if the result so
  /// far is that and no other step reads it.
  bool take_back_marking();

 private:
  struct Result {
    ImageNumber image = 0;
    Meaning meaning{};
  };

  /// How a gradient goes back through a node.
  struct Taped {
    std::string_view step;
    GradientRule rule{};
  };

  GraphBuilder(Graph graph, const Services& services) : graph_(std::move(graph)), services_(services) {}

  void add_steps(const Steps& steps, const Branches& branches);
  /// Records that `step_` lays this image over the result so far, if it does.
  void note_overlay(ImageNumber image, const Meaning& of_image);
  /// Adds the nodes of `step_`, and works out what their result means.
  void add_step();
  /// Makes the plan's output the gradient of the given image `wanted`, from the `gradient` of the result so
  /// far.
  void go_back(ImageNumber gradient, ImageNumber wanted, SampleType type);
  [[noreturn]] void refuse_gradient(std::string_view step) const;
  /// Whether the last step may round its own results to the output's type.
  bool needs_no_ending() const;
  /// The name of a step's image for a parameter, or else its place in Step::images.
  std::variant<std::string, std::size_t> find_image(std::string_view parameter, std::size_t index) const;
  /// Whether the result so far is the last node's, and the step under way is its only reader.
  bool owns_last_node() const {
    return current_ + 1 == next() && !is_given(current_) && !shared_.contains(current_);
  }

  Graph graph_;
  Services services_;
  SampleType input_{}, output_{}, stored_output_{};
  SampleType last_output_{};  ///< What `output_` is after the last step.
  std::set<ImageNumber> shared_;
  std::map<std::string, Result, std::less<>> steps_named_results_;
  ImageNumber current_ = 0;
  const Step* step_ = nullptr;
  ImageNumber steps_first_image_ = 1;
  bool is_last_step_ = false;
  std::optional<SampleType> last_type_;
  std::optional<Spacing> given_spacing_;
  bool wants_gradient_ = false;
  std::map<ImageNumber, Taped> tape_;
};

}  // namespace clfilter::detail
