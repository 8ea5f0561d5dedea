#include "graph/builder.hpp"

#include <clfilter/error.hpp>

#include "platform/text.hpp"

namespace clfilter::detail {

namespace {

/// The type that an end of the plan stands for, where the step that marks missing samples names one.
SampleType type_named(const Steps& steps, std::string_view name, SampleType otherwise) {
  const Step* marking = marking_in(steps);
  const bool is_named = marking != nullptr && marking->settings->contains(name);
  return is_named ? parse_sample_type(setting<std::string>(*marking->settings, name)) : otherwise;
}

/// Whether a step that the output depends on states its results as plain numbers.
bool states_numbers(const Steps& steps, const Branches& branches) {
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (branches.leads_to_output[k + 1] &&
        steps[k]->descriptor->operation.effect.levels == Effect::Levels::states)
      return true;
  }
  return false;
}

[[noreturn]] void refuse_classes(const Operation& operation, bool are_own) {
  throw InvalidArgument(
      Message(cat(are_own ? "the" : "the second image's", " samples are classes, and ", operation.name,
                  " would compute with their numbers; use a step that picks samples, such as a "
                  "median, or read the palette's colours with "))
      << Mention{"palette", "colours"});
}

}  // namespace

Graph GraphBuilder::build(const Steps& steps, const Shape& input, const Meaning& meaning, SampleType output,
                          const Services& services) {
  require_valid(input);
  const std::optional<SampleType> own_type =
      own_type_of_result(steps, type_named(steps, "input_type", input.type));
  const auto needs_doubles = [](SampleType type) { return real_for(type) == SampleType::f64; };
  bool doubles = needs_doubles(input.type) || (needs_doubles(output) && own_type != SampleType::i32);
  std::vector<Shape> inputs{input};
  const Step* backward = step_in_role(steps, Descriptor::Role::goes_back);
  ImageNumber gradient = 0;
  for (const auto& step : steps) {
    if (step.get() == backward) gradient = inputs.size();
    for (const Operand& image : step->images) {
      inputs.push_back(image.shape());
      doubles = doubles || (needs_doubles(image.shape().type) && !step->descriptor->operation.takes_labels);
    }
  }
  // The steps end in the type of their result's gradient.
  const SampleType last_type = backward != nullptr ? std::exchange(output, inputs[gradient].type) : output;
  GraphBuilder builder({doubles ? SampleType::f64 : SampleType::f32, std::move(inputs)}, services);

  builder.wants_gradient_ = backward != nullptr;
  builder.input_ = type_named(steps, "input_type", input.type);
  builder.last_output_ = type_named(steps, "output_type", output);
  builder.output_ = own_type ? builder.input_ : builder.last_output_;
  builder.stored_output_ = output;
  const Branches branches(steps);
  builder.graph_.gain = meaning.are_classes || states_numbers(steps, branches)
                            ? 1
                            : gain_between(builder.input_, builder.output_);
  builder.meaning = meaning;
  builder.meaning.comes_from_integers = is_integer(builder.input_);
  builder.meaning.own_integers = Meaning::of(builder.input_, nullptr).own_integers;
  builder.is_linear = step_in_role(steps, Descriptor::Role::decodes) != nullptr;
  if (const Step* step = step_in_role(steps, Descriptor::Role::sets_spacing)) {
    builder.measures_in_units = true;
    if (const auto& sizes = setting<std::string>(*step->settings, "sizes"); sizes != "auto")
      builder.given_spacing_ = Spacing::parse(sizes);
  }
  builder.add_steps(steps, branches);
  builder.output_ = builder.last_output_;
  services.add_ending(builder);
  if (backward != nullptr) {
    const auto place = static_cast<ImageNumber>(setting<std::int64_t>(*backward->settings, "image"));
    if (place + 1 >= builder.graph_.inputs.size())
      throw InvalidArgument(cat("the steps have no image number ", place));
    builder.go_back(gradient, place < gradient ? place : place + 1, last_type);
    return std::move(builder.graph_);
  }
  // Only a node that runs once, and last, can write to the caller's memory.
  if (builder.is_given(builder.current_) || builder.current_ + 1 != builder.next() ||
      builder.graph_.loop_around(builder.graph_.nodes.size() - 1) != nullptr)
    builder.add(services.make_conversion(builder.real(), 1), output);
  builder.graph_.meaning = builder.meaning;
  return std::move(builder.graph_);
}

void GraphBuilder::add_steps(const Steps& steps, const Branches& branches) {
  std::vector<Result> results(steps.size() + 1);
  results[0].meaning = meaning;
  const auto go_on_from_result = [&](std::size_t number) {
    current_ = results[number].image;
    meaning = results[number].meaning;
  };
  for (std::size_t k = 0; k < steps.size(); steps_first_image_ += steps[k++]->images.size()) {
    if (branches.uses[k + 1] == 0) continue;
    step_ = steps[k].get();
    go_on_from_result(branches.reads[k].first);
    for (const auto& [name, result] : branches.reads[k].named) {
      steps_named_results_[name] = results[result];
      if (!step_->descriptor->operation.takes_labels) widen_for(results[result].image);
      note_overlay(results[result].image, results[result].meaning);
    }
    is_last_step_ = k + 1 == branches.output && branches.uses[k + 1] == 1 && step_ != marking_in(steps);
    last_type_ = is_last_step_ && needs_no_ending() ? std::optional(last_output_) : std::nullopt;
    add_step();
    results[k + 1] = {current_, meaning};
    if (branches.uses[k + 1] > 1) shared_.insert(current_);
  }
  go_on_from_result(branches.output);
}

void GraphBuilder::note_overlay(ImageNumber image, const Meaning& of_image) {
  const Operation& operation = step_->descriptor->operation;
  if (operation.effect.grid == Effect::Grid::keeps && step_->descriptor->role == Descriptor::Role::filters &&
      meaning.is_on_input_grid && of_image.is_on_input_grid &&
      Region::whole(shape_of(image)) == Region::whole(shape()))
    graph_.overlays.push_back(
        {operation.name, graph_.place_of(current_), graph_.place_of(image), shape().width, shape().height});
}

Spacing GraphBuilder::spacing() const {
  Spacing of_input = given_spacing_.value_or(meaning.spacing);
  of_input.directions = meaning.spacing.directions;
  return of_input.under(graph_.place_of(current_).to_input);
}

void GraphBuilder::add_step() {
  const Operation& operation = step_->descriptor->operation;
  const Effect effect = operation.effect;
  if (effect.levels != Effect::Levels::picks && effect.levels != Effect::Levels::states &&
      effect.levels != Effect::Levels::labels &&
      (meaning.are_classes || std::ranges::any_of(step_->meanings, &Meaning::are_classes)))
    refuse_classes(operation, meaning.are_classes);
  if (wants_gradient_ && (effect.levels == Effect::Levels::masks || effect.type))
    refuse_gradient(operation.name);
  if (effect.levels == Effect::Levels::keeps) refuse_mixing_labels();
  if (!step_->descriptor->operation.takes_labels) widen_for(current_);
  for (std::size_t k = 0; k < step_->images.size(); ++k)
    note_overlay(steps_first_image_ + k, step_->meanings[k]);
  if (step_has_units()) {
    const Settings settings = in_pixels(operation, *step_->settings, spacing(), shape());
    if (step_->descriptor->check != nullptr) step_->descriptor->check(settings);
    step_->descriptor->plan(*this, settings);
  } else {
    step_->descriptor->plan(*this, *step_->settings);
  }
  meaning = meaning.after(effect);
  // What an earlier step has taken out of range says nothing of a mask or of labels.
  if (effect.levels == Effect::Levels::masks || effect.levels == Effect::Levels::labels) {
    graph_.suspect_weight_sum.reset();
    graph_.raises_peaks = false;
  }
  meaning.is_on_output_scale |=
      effect.levels == Effect::Levels::stretches || effect.levels == Effect::Levels::masks;
}

bool GraphBuilder::needs_no_ending() const {
  const bool rescales_alpha = graph_.inputs[0].alpha && full_scale(input_) != full_scale(last_output_);
  // Labels must not saturate, so the ending looks at them before it narrows them.
  const bool may_narrow_labels = (meaning.are_labels || meaning.may_be_labels) &&
                                 step_->descriptor->operation.effect.levels == Effect::Levels::picks &&
                                 last_output_ != shape().type;
  return !missing && !is_linear && graph_.gain == 1 && !rescales_alpha && !may_narrow_labels &&
         !(meaning.floats_are_physical && input_ != last_output_);
}

std::variant<std::string, std::size_t> GraphBuilder::find_image(std::string_view parameter,
                                                                std::size_t index) const {
  std::size_t given = 0;
  for (const auto& [name, value] : *step_->settings) {
    std::size_t at = 0;
    for (const Operand& image : operands_in(value)) {
      const bool is_named = !image.name().empty();
      if (name == parameter && at++ == index) {
        if (is_named) return image.name();
        return given;
      }
      given += is_named ? 0 : 1;
    }
  }
  throw std::logic_error("the step has no such image");
}

ImageNumber GraphBuilder::image(std::string_view parameter, std::size_t index) const {
  const auto found = find_image(parameter, index);
  const auto* name = std::get_if<std::string>(&found);
  return name != nullptr ? steps_named_results_.at(*name).image
                         : steps_first_image_ + std::get<std::size_t>(found);
}

const Meaning& GraphBuilder::meaning_of(std::string_view parameter, std::size_t index) const {
  const auto found = find_image(parameter, index);
  const auto* name = std::get_if<std::string>(&found);
  return name != nullptr ? steps_named_results_.at(*name).meaning
                         : step_->meanings[std::get<std::size_t>(found)];
}

bool GraphBuilder::join_last(const Expression& expression, std::optional<ImageNumber> second,
                             SampleType type) {
  if (wants_gradient_ || !owns_last_node() || second == current_) return false;
  Node& node = graph_.nodes.back();
  const bool has_second = node.inputs.size() > 1;
  if (node.iterations != 1 || node.shape.type != real() || (second && has_second && node.inputs[1] != second))
    return false;
  std::shared_ptr<const Filter> joined = node.filter->followed_by(expression);
  if (!joined) return false;
  node.filter = std::move(joined);
  node.shape.type = type;
  if (second && !has_second) node.inputs.push_back(*second);
  if (missing && missing->marking == current_) missing->marking.reset();
  return true;
}

bool GraphBuilder::take_back_marking() {
  if (wants_gradient_ || !missing || missing->marking != current_ || !owns_last_node()) return false;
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
  Node node{std::move(filter), std::move(inputs), {}, graph_.image_count(), real(), iterations};
  node.shape = with_type(node.filter->whole_shape(graph_.input_shapes(node), iterations), type);
  if (wants_gradient_)
    tape_[node.key].step =
        step_ != nullptr ? std::string_view(step_->descriptor->operation.name) : "a conversion";
  return current_ = graph_.nodes.emplace_back(std::move(node)).key;
}

void GraphBuilder::repeat(std::optional<std::int64_t> rounds, const std::function<void()>& add_round) {
  const SampleType type = shape().type;
  const auto add_one = [&] {
    shared_.insert(current_);
    add_round();
    converted(current_, type);
  };
  // A few rounds are written out, so that they can share a pass and rows can stream through them.
  constexpr std::int64_t most_written_out = 4;
  if (wants_gradient_ && !rounds) refuse_gradient("repeating until nothing changes");
  if (wants_gradient_) require_few_rounds(*rounds);
  if (rounds && (*rounds <= most_written_out || wants_gradient_)) {
    for (std::int64_t round = 0; round < *rounds; ++round) add_one();
    return;
  }
  if (!owns_last_node()) add(services_.make_conversion(real(), 1), type);
  // A change that spreads has crossed every pixel by then.
  const auto most_rounds = static_cast<std::int64_t>(shape().width * shape().height * shape().depth) + 8;
  Loop loop{graph_.nodes.size(), 0, current_, rounds.value_or(most_rounds), !rounds};
  add_one();
  loop.end = graph_.nodes.size();
  graph_.loops.push_back(loop);
  shared_.insert(current_);
}

ImageNumber GraphBuilder::converted(ImageNumber image, SampleType type, double gain) {
  if (type == graph_.shape_of(image).type && gain == 1) return image;
  widen_for(image);
  add(services_.make_conversion(real(), gain), {image}, type);
  set_gradient_rule([gain](GraphBuilder& builder, const BackwardCall& call) {
    builder.converted(builder.current(), call.type, gain);
  });
  return current_;
}

Border GraphBuilder::admit(const Border& border) {
  if (border.mode() == Border::ignore) return admit(Border::constant(NAN));
  const double value = border.value();
  if (std::isfinite(value)) require_finite(value, "the border's constant", real());
  const auto holds = [&]<class Sample>(Sample) { return to_sample<Sample>(value) == value; };
  if (!visit_type(shape().type, holds)) converted(current_, real());
  return border;
}

void GraphBuilder::add_early(const std::function<void()>& add) {
  const std::optional<SampleType> last_type = std::exchange(last_type_, std::nullopt);
  add();
  last_type_ = last_type;
}

void GraphBuilder::refuse_mixing_labels() const {
  if (!meaning.are_labels) return;
  throw InvalidArgument(cat("the samples are labels, and ", step_->descriptor->operation.name,
                            " would mix their numbers; use a step that picks samples, such as majority"));
}

void GraphBuilder::compute_new_samples(const Mention& for_classes) {
  if (meaning.are_classes || meaning.are_labels)
    throw InvalidArgument(
        Message(cat("the samples are ", meaning.are_labels ? "labels" : "classes", ", and ",
                    step_->descriptor->operation.name, " would compute with their numbers; give "))
        << for_classes);
  meaning.own_integers.reset();
  meaning.may_be_labels = false;
}

void GraphBuilder::require_room_for(Window window) const {
  if (window.depth == 1 || shape().is_volume()) return;
  throw InvalidArgument(Message(cat("a window of ", size_as_text(window),
                                    " has a depth, but the image is flat: ", to_string(pipeline_input()),
                                    "; use a flat window, or name the array's Z axis, as in "))
                        << Mention{"axes", "ZYX"});
}

void GraphBuilder::note_weight_sum(double sum) {
  if (!graph_.suspect_weight_sum && (sum > 1 + weight_sum_slack || sum < -weight_sum_slack))
    graph_.suspect_weight_sum = sum;
}

}  // namespace clfilter::detail
