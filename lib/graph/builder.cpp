#include "graph/builder.hpp"

#include <clfilter/error.hpp>

#include "platform/text.hpp"

namespace clfilter::detail {

Graph GraphBuilder::build(const Steps& steps, const Shape& input, SampleType output,
                          MakeConversion make_conversion) {
  require_valid(input);
  std::vector<Shape> inputs{input};
  for (const auto& step : steps) {
    for (const Operand& image : step->images) inputs.push_back(image.shape());
  }
  const bool doubles =
      real_for(output) == SampleType::f64 ||
      std::ranges::any_of(inputs, [](const Shape& each) { return real_for(each.type) == SampleType::f64; });
  GraphBuilder builder({doubles ? SampleType::f64 : SampleType::f32, std::move(inputs)}, make_conversion);

  builder.output_ = output;
  builder.gain_ = gain_between(input.type, output);
  builder.add_steps(steps);
  builder.converted(builder.current_, output, builder.gain_);
  if (builder.is_given(builder.current_) || builder.current_ + 1 != builder.next())
    builder.add(make_conversion(builder.real(), 1), output);
  return std::move(builder.graph_);
}

void GraphBuilder::add_steps(const Steps& steps) {
  const Branches branches(steps);
  std::vector<ImageNumber> results(steps.size() + 1);
  for (std::size_t k = 0; k < steps.size(); steps_first_image_ += steps[k++]->images.size()) {
    if (branches.uses[k + 1] == 0) continue;
    step_ = steps[k].get();
    current_ = results[branches.reads[k].first];
    for (const auto& [name, result] : branches.reads[k].named) steps_named_images_[name] = results[result];
    if (k + 1 == branches.output && gain_ == 1) last_type_ = output_;
    step_->descriptor->plan(*this, *step_->settings);
    results[k + 1] = current_;
    if (branches.uses[k + 1] > 1) shared_.insert(current_);
  }
  current_ = results[branches.output];
}

ImageNumber GraphBuilder::image(std::string_view parameter, std::size_t index) const {
  ImageNumber given = steps_first_image_;
  for (const auto& [name, value] : *step_->settings) {
    std::size_t at = 0;
    for (const Operand& image : operands_in(value)) {
      const bool is_named = !image.name().empty();
      if (name == parameter && at++ == index) return is_named ? steps_named_images_.at(image.name()) : given;
      given += is_named ? 0 : 1;
    }
  }
  throw std::logic_error("the step has no such image");
}

bool GraphBuilder::try_join(const Formulas& formulas, std::optional<ImageNumber> second, SampleType type) {
  if (!owns_last_node() || second == current_) return false;
  Node& node = graph_.nodes.back();
  const bool has_second = node.inputs.size() > 1;
  if (node.iterations != 1 || node.shape.type != real() || (second && has_second && node.inputs[1] != second))
    return false;
  std::shared_ptr<const Filter> joined = node.filter->followed_by(formulas);
  if (!joined) return false;
  node.filter = std::move(joined);
  node.shape.type = type;
  if (second && !has_second) node.inputs.push_back(*second);
  if (missing && missing->marking == current_) missing->marking.reset();
  return true;
}

bool GraphBuilder::take_back_marking() {
  if (!missing || missing->marking != current_ || !owns_last_node()) return false;
  missing->marking.reset();
  graph_.nodes.pop_back();
  current_ = 0;
  return true;
}

ImageNumber GraphBuilder::add(std::shared_ptr<const Filter> filter, SampleType type,
                              std::int64_t iterations) {
  return add(std::move(filter), {current_}, type, iterations);
}

ImageNumber GraphBuilder::add(std::shared_ptr<const Filter> filter, std::vector<ImageNumber> inputs,
                              SampleType type, std::int64_t iterations) {
  Node node{std::move(filter), std::move(inputs), {}, graph_.image_count(), iterations};
  node.shape = with_type(node.filter->output_shape(graph_.input_shapes(node), iterations), type);
  return current_ = graph_.nodes.emplace_back(std::move(node)).key;
}

ImageNumber GraphBuilder::converted(ImageNumber image, SampleType type, double gain) {
  if (type == graph_.shape_of(image).type && gain == 1) return image;
  return add(make_conversion_(real(), gain), {image}, type);
}

void GraphBuilder::admit(const Border& border) {
  const double value = border.value();
  if (std::isfinite(value)) require_finite(value, "the border's constant", real());
  const auto holds = [&]<class Sample>(Sample) { return to_sample<Sample>(value) == value; };
  if (!visit_type(shape().type, holds)) converted(current_, real());
}

void GraphBuilder::require_room_for(Window window) const {
  if (window.depth == 1 || shape().is_volume()) return;
  throw InvalidArgument(Message(cat("a window of ", size_as_text(window),
                                    " has a depth, but the image is flat: ", to_string(pipeline_input()),
                                    "; use a flat window, or name the array's Z axis, as in "))
                        << Mention{"axes", "ZYX"});
}

void GraphBuilder::note_weight_sum(double sum) {
  if (!graph_.suspect_weight_sum && (sum > 1.01 || sum < -0.01)) graph_.suspect_weight_sum = sum;
}

}  // namespace clfilter::detail
