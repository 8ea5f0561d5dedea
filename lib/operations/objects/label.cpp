// The steps that are built on connected components.

#include "methods/objects/objects.hpp"
#include "operations/objects/asking.hpp"
#include "operations/objects/label_survey.hpp"

namespace clfilter::detail {
namespace {

/// Answers a question for each label. A second input has the result for those frames that are masks.
class LabelSieve final : public LabelSurvey {
 public:
  LabelSieve(const char* name, const GraphBuilder& builder, const std::vector<Image>& inputs,
             const Question& question)
      : LabelSurvey(name, builder, inputs, 1),
        question_(question),
        own_type_(builder.meaning.own_integers.value_or(whole().type)),
        key_(builder.next()) {}

 private:
  bool is_a_mask(std::span<const LabelPlace> places) const {
    if (places.size() != 1) return places.empty();
    return !is_wide_integer(own_type_) || static_cast<std::uint32_t>(places[0].key) == full_scale(own_type_);
  }

  bool is_at_border(const LabelPlace& place) const {
    const Region all = Region::whole(whole());
    return std::ranges::any_of(std::array<std::size_t, 3>{0, 1, 2}, [&](std::size_t axis) {
      return question_.neighbours.crosses(axis) &&
             (place.lowest[axis] == 0 || place.highest[axis] + 1 == all.axes[axis].size);
    });
  }

  std::vector<std::uint32_t> kept_of(std::span<const LabelPlace> places) const {
    std::vector<ObjectFacts> facts;
    for (const LabelPlace& place : places)
      facts.push_back({0, question_.kind != Question::Kind::at_border ? place.count
                          : is_at_border(place)                       ? 1
                                                                      : 0});
    const std::vector<std::uint32_t> answers = answers_to(question_, facts);
    std::vector<std::uint32_t> kept;
    for (std::size_t k = 0; k < places.size(); ++k) {
      if (answers[k] != 0) kept.push_back(static_cast<std::uint32_t>(places[k].key));
    }
    return kept;
  }

  void run_channel(const FilterCall& call, std::span<const Channel> channels, int channel) const override {
    const Records records(call.measured(key_));
    for (std::size_t frame = 0; frame < channels[0].shape().frames; ++frame) {
      const std::span places =
          records.places_in((call.placement.held.axes[3].begin + frame) * surveyed_channels() + channel);
      const Rect area = frame_of(channels[0].shape(), frame);
      if (channels.size() > 2 && is_a_mask(places)) {
        emit_copying(call.lowering, {}, channels[1].crop(area), channels.back().crop(area));
      } else {
        const std::vector<std::uint32_t> kept = kept_of(places);
        emit_copying(call.lowering, {.way = Copying::Way::keeping_listed, .listed = kept},
                     channels[0].crop(area), channels.back().crop(area));
      }
    }
  }

  Question question_;
  SampleType own_type_;
  ImageNumber key_;
};

/// The objects of a mask are its connected parts, and those of labels are the labels. Where the plan does not
/// know which it has, a frame with only one value beside 0 is a mask. In 32-bit integers that must be white.
void add_sieve(GraphBuilder& builder, const char* name, const Question& question) {
  drop_alpha(builder, 0);
  const SampleType type = builder.shape().type;
  const bool is_mask = builder.meaning.is_mask || type == SampleType::boolean;
  std::vector<ChannelFilter::Image> inputs{{builder.current()}};
  if (!builder.meaning.are_labels) {
    add_question(builder, name, question, type);
    inputs.push_back({builder.current()});
  }
  if (!is_mask) add_node(builder, std::make_shared<LabelSieve>(name, builder, inputs, question), type);
  note_possible_labels(builder);
  builder.meaning.has_many_zeros = true;
}

void plan_label(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, 0);
  keeping_missing(builder, [&] { add_labelling(builder, neighbours_in(builder, settings)); });
}

void plan_fill_holes(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, 0);
  const Question question{.kind = Question::Kind::at_border,
                          .painting = Question::Painting::all_but_refused,
                          .neighbours = neighbours_in(builder, settings),
                          .is_negated = true,
                          .takes_zeros = true};
  keeping_missing(
      builder, [&] { add_question(builder, "fill holes", question, builder.result_type(builder.real())); });
}

void plan_clear_border(GraphBuilder& builder, const Settings& settings) {
  add_sieve(builder, "clear border",
            {.kind = Question::Kind::at_border,
             .painting = Question::Painting::samples_but_refused,
             .neighbours = neighbours_in(builder, settings),
             .is_negated = true});
}

/// From the setting "sizes".
Question question_of_sizes(const Settings& settings) {
  const Setting& given = settings.at("sizes");
  const auto* text = std::get_if<std::string>(&given);
  Question question{Question::Kind::sized, Question::Painting::samples_but_refused, {}};
  if (text != nullptr && trim(*text) == "largest") {
    question.kind = Question::Kind::largest;
    return question;
  }
  std::vector<double> sizes = text != nullptr ? std::vector<double>{} : std::get<std::vector<double>>(given);
  for (const std::string_view part : text != nullptr ? split(*text, ',') : std::vector<std::string_view>{})
    sizes.push_back(to_number<double>(trim(part)).value_or(NAN));
  const auto is_a_count = [](double size) { return size >= 0 && size == std::floor(size); };
  if (sizes.empty() || sizes.size() > 2 || !std::ranges::all_of(sizes, is_a_count))
    throw InvalidArgument(
        "keep_objects takes the fewest pixels of an object, as in 65, the fewest and the most, as in 65,900, "
        "or 'largest'");
  if (sizes.front() > sizes.back())
    throw InvalidArgument(
        cat("an object cannot have at least ", sizes.front(), " pixels and at most ", sizes.back()));
  const auto count_of = [](double size) { return static_cast<std::uint64_t>(std::min(size, 0x1p63)); };
  question.fewest = count_of(sizes[0]);
  if (sizes.size() == 2) question.most = count_of(sizes[1]);
  return question;
}

void plan_keep_objects(GraphBuilder& builder, const Settings& settings) {
  Question question = question_of_sizes(settings);
  question.neighbours = neighbours_in(builder, settings);
  add_sieve(builder, "keep objects", question);
}

}  // namespace

Descriptor describe_label() {
  using enum SampleType;
  return on_objects(
      {{.name = "label",
        .option = "--label",
        .summary = "Number the connected objects of a mask, from 1, in the order of their first pixels",
        .effect = {.levels = Levels::labels, .type = i32},
        .options = {connectivity_option(), structure_option()},
        .checks = {{"faces", with({}), {layout(boolean, 1), volume_layout(boolean, 5, 2)}},
                   {"corners", with({{"connectivity", "3"}}), {layout(boolean, 2)}},
                   {"slanting", with({{"structure", "[1 0 1; 0 1 0; 1 0 1]"}}), {volume_layout(boolean)}}}},
       plan_label});
}

Descriptor describe_fill_holes() {
  using enum SampleType;
  return on_objects({{.name = "fill_holes",
                      .option = "--fill-holes",
                      .summary = "Fill the holes in the objects of a mask",
                      .effect = {Levels::masks},
                      .options = {connectivity_option(), structure_option()},
                      .checks = {{"plain", with({}), {layout(boolean, 1), volume_layout(boolean)}, f32}}},
                     plan_fill_holes});
}

Descriptor describe_clear_border() {
  using enum SampleType;
  return on_objects({{.name = "clear_border",
                      .option = "--clear-border",
                      .summary = "Remove the objects of a mask or of labels that touch the image's border",
                      .effect = {Levels::picks},
                      .options = {connectivity_option()},
                      .checks = {{"plain", with({}), {layout(boolean, 1), layout(u16, 2)}}}},
                     plan_clear_border});
}

Descriptor describe_keep_objects() {
  using enum SampleType;
  return on_objects({{.name = "keep_objects",
                      .option = "--keep-objects",
                      .summary = "Keep the objects of a mask or of labels that have a certain size",
                      .effect = {Levels::picks},
                      .argument = Parameter{"sizes",
                                            Kind::text,
                                            "MIN[,MAX]",
                                            "The fewest pixels that an object may have and, if given, the "
                                            "most. The word largest keeps only the largest object",
                                            "",
                                            {},
                                            {"largest"}},
                      .options = {connectivity_option()},
                      .checks = {{"between", with({{"sizes", "3,11"}}), {layout(boolean, 1), layout(u8, 1)}},
                                 {"largest", with({{"sizes", "largest"}}), {volume_layout(boolean, 1, 2)}}}},
                     plan_keep_objects,
                     [](const Settings& settings) { question_of_sizes(settings); }});
}

}  // namespace clfilter::detail
