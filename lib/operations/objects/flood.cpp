// Reconstruction and the watershed.

#include "methods/objects/objects.hpp"
#include "operations/objects/asking.hpp"
#include "operations/objects/label_survey.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

class Flooding final : public ChannelFilter {
 public:
  Flooding(const GraphBuilder& builder, const Flood& flood, const std::vector<Image>& inputs)
      : ChannelFilter(
            {.name = flood.is_watershed ? "watershed" : "reconstruct",
             .scratch = planes_for(builder, 2 * flood.key_size(builder.shape_of(inputs[0].number).type) +
                                                (flood.is_watershed ? 8 : 0)),
             .fixed_bytes = 2048,
             .needs_whole_frames = true,
             .follows_data = true},
            builder, inputs),
        flood_(flood) {}

 private:
  void run_channel(const FilterCall& call, std::span<const Channel> channels, int) const override {
    emit_flood(call.lowering, flood_, channels);
  }

  Flood flood_;
};

/// For seeds that may be labels or a mask. Its inputs are the seeds, and their numbered objects. It takes the
/// second for a frame whose only value beside 0 is one that masks have.
class SeedChoice final : public LabelSurvey {
 public:
  SeedChoice(const GraphBuilder& builder, const std::vector<Image>& inputs)
      : LabelSurvey("seeds", builder, inputs, 1),
        copying_{Copying::Way::checking_labels, static_cast<std::uint64_t>(full_scale(label_type(builder)))},
        key_(builder.next()) {}

 private:
  void run_channel(const FilterCall& call, std::span<const Channel> channels, int channel) const override {
    const Records records(call.measured(key_));
    for (std::size_t frame = 0; frame < channels[0].shape().frames; ++frame) {
      const std::span places =
          records.places_in((call.placement.held.axes[3].begin + frame) * surveyed_channels() + channel);
      const auto value = places.size() == 1 ? static_cast<std::uint32_t>(places[0].key) : 0;
      const bool is_mask = value == 1 || value == UINT8_MAX || value == UINT16_MAX || value == INT16_MAX;
      const Rect area = frame_of(channels[0].shape(), frame);
      emit_copying(call.lowering, copying_, channels[is_mask ? 1 : 0].crop(area), channels.back().crop(area));
    }
  }

  Copying copying_;
  ImageNumber key_;
};

Adjacency neighbours_of_flood(const GraphBuilder& builder, const Settings& settings) {
  const Adjacency neighbours = neighbours_in(builder, settings);
  return builder.shape().depth > 1 ? neighbours : neighbours.flattened();
}

bool holds_truths(const GraphBuilder& builder, const ChannelFilter::Image& image) {
  return image.yes || builder.shape_of(image.number).type == SampleType::boolean;
}

/// Of two masks: the objects of the second that the first has a pixel of.
void add_propagation(GraphBuilder& builder, const Settings& settings, ImageNumber bound) {
  const Question question{Question::Kind::marked, Question::Painting::mask, neighbours_in(builder, settings)};
  const ImageNumber marks = builder.current();
  builder.keep_for_later(marks);
  builder.keep_for_later(bound);
  builder.go_on_from(bound);
  keeping_missing(builder, [&] {
    add_question(builder, "reconstruct", question, builder.result_type(builder.real()), marks);
  });
  builder.meaning.is_mask = builder.meaning.is_on_output_scale = true;
}

void plan_reconstruct(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, NAN);
  const ChannelFilter::Image first{builder.current(), yes_of(builder, builder.meaning)};
  const ChannelFilter::Image bound = image_beside(builder, "mask", NAN);
  const Shape second = builder.shape_of(bound.number);
  if (holds_truths(builder, first) && holds_truths(builder, bound) &&
      second.channels == builder.shape().channels)
    return add_propagation(builder, settings, bound.number);
  if (settings.contains("structure"))
    throw InvalidArgument(Message() << Mention{"structure"} << " is for two masks; for other images give "
                                    << Mention{"connectivity"});
  std::vector<ChannelFilter::Image> inputs{{first.number}, {bound.number}};
  const Meaning& of_bound = builder.meaning_of("mask");
  if (of_bound.is_stated && of_bound.calibration != builder.meaning.calibration &&
      !holds_truths(builder, bound))
    throw InvalidArgument(
        "reconstruct compares samples, but its two images have different scales or offsets");
  // Keys are compared, so both need one type.
  if (second.type != builder.shape().type) {
    builder.widen_for(first.number);
    builder.widen_for(bound.number);
    for (ChannelFilter::Image& input : inputs) input.number = builder.converted(input.number, builder.real());
  }
  builder.meaning.is_mask = builder.meaning.is_mask && of_bound.is_mask;
  if (of_bound.own_integers != builder.meaning.own_integers) builder.meaning.own_integers.reset();
  add_node(builder,
           std::make_shared<Flooding>(builder, Flood{false, neighbours_of_flood(builder, settings)}, inputs),
           builder.shape_of(inputs[0].number).type);
}

ImageNumber labels_of_seeds(GraphBuilder& builder, const Settings& settings,
                            const ChannelFilter::Image& seeds) {
  const bool is_mask = holds_truths(builder, seeds);
  if (!is_mask && (builder.meaning_of("seeds").are_labels ||
                   is_wide_integer(builder.shape_of(builder.image("seeds")).type)))
    return seeds.number;
  builder.keep_for_later(seeds.number);
  return beside(builder, seeds.number, [&] {
    add_labelling(builder, neighbours_in(builder, settings));
    if (is_mask) return;
    add_node(
        builder,
        std::make_shared<SeedChoice>(builder, std::vector<ChannelFilter::Image>{seeds, {builder.current()}}),
        label_type(builder));
  });
}

void plan_watershed(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, NAN);
  builder.keep_for_later(builder.current());
  std::vector<ChannelFilter::Image> inputs{{builder.current()}, image_beside(builder, "seeds", 0)};
  if (settings.contains("within")) inputs.push_back({image_beside(builder, "within", 0).number});
  inputs[1] = {labels_of_seeds(builder, settings, inputs[1])};
  const Flood flood{true, neighbours_of_flood(builder, settings),
                    static_cast<std::uint64_t>(full_scale(label_type(builder)))};
  keeping_missing(builder, [&] {
    add_node(builder, std::make_shared<Flooding>(builder, flood, inputs), label_type(builder));
  });
}

/// A few labels, for an example.
Operand sparse_seeds(const Shape& shape) {
  Image seeds(with_type(shape, SampleType::u8));
  for (std::size_t k = 0; k < seeds.shape().bytes(); ++k)
    seeds.row<std::uint8_t>(0)[k] = k * k % 211 == 1 ? k % 251 : 0;
  return {std::move(seeds)};
}

}  // namespace

Descriptor describe_reconstruct() {
  using enum SampleType;
  const auto under_another = [](const Operand& mask) {
    return Settings{{"mask", mask}, {"connectivity", "2"}};
  };
  return on_objects(
      {{.name = "reconstruct",
        .option = "--reconstruct",
        .summary = "Grow an image under a second one, by dilating until nothing changes",
        .effect = {Levels::picks},
        .argument = Parameter{"mask", Kind::image, "MASK", "The image that the result stays under"},
        .options = {connectivity_option(), structure_option()},
        .checks = {{"plain", under_another, {layout(f32, 1), layout(i16, 2), layout(boolean, 1)}}}},
       plan_reconstruct});
}

Descriptor describe_watershed() {
  using enum SampleType;
  const auto from_seeds = [](const Operand& mask) {
    return Settings{{"seeds", sparse_seeds(mask.shape())}, {"within", mask}};
  };
  return on_objects(
      {{.name = "watershed",
        .option = "--watershed",
        .summary =
            "Split objects that touch, by flooding the image from labelled seeds, lowest samples first",
        .effect = {.levels = Levels::labels, .type = i32},
        .argument =
            Parameter{"seeds", Kind::image, "SEEDS", "Labels, or a mask whose objects are then numbered"},
        .options = {{"within", Kind::image, "MASK", "Work only where this image is not 0"},
                    connectivity_option()},
        .checks = {{"plain", from_seeds, {layout(f32, 1), volume_layout(u8, 1, 2)}}}},
       plan_watershed});
}

}  // namespace clfilter::detail
