#include "graph/builder.hpp"

#include <clfilter/error.hpp>

#include "values/text.hpp"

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
  // Between the types of pictures full range maps to full range, after the last step.
  const auto is_pictures = [](SampleType type) { return type == SampleType::u8 || type == SampleType::u16; };
  const double gain =
      is_pictures(input.type) && is_pictures(output) ? full_scale(output) / full_scale(input.type) : 1;
  for (const auto& step : steps) {
    builder.step_ = step.get();
    if (&step == &steps.back() && gain == 1) builder.last_type_ = output;
    step->descriptor->plan(builder, *step->settings);
    builder.steps_first_image_ += step->images.size();
  }
  builder.converted(builder.current_, output, gain);
  if (builder.graph_.nodes.empty()) builder.add(make_conversion(builder.real(), 1), output);
  return std::move(builder.graph_);
}

ImageNumber GraphBuilder::image(std::string_view parameter) const {
  const auto is_image = [](const auto& entry) { return std::holds_alternative<Operand>(entry.second); };
  return steps_first_image_ +
         std::count_if(step_->settings->begin(), step_->settings->find(parameter), is_image);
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
