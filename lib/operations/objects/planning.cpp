#include "operations/objects/planning.hpp"

#include <numeric>

#include "methods/objects/objects.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/registry.hpp"

namespace clfilter::detail {
namespace {

class Narrowing final : public ChannelFilter {
 public:
  Narrowing(const GraphBuilder& builder, double highest)
      : ChannelFilter({.name = "check labels", .scratch = 1}, builder, {{builder.current()}}),
        copying_{Copying::Way::checking_labels, static_cast<std::uint64_t>(highest)} {}

 private:
  void run_channel(const FilterCall& call, std::span<const Channel> channels, int) const override {
    emit_copying(call.lowering, copying_, channels[0], channels[1]);
  }

  Copying copying_;
};

Adjacency neighbours_under(const Footprint& structure) {
  const Window size = structure.size();
  Adjacency neighbours;
  bool is_symmetric = std::ranges::all_of(std::array{size.width, size.height, size.depth},
                                          [](int side) { return side == 1 || side == 3; });
  for (const Footprint::Chord& chord : is_symmetric ? structure.chords() : std::vector<Footprint::Chord>{}) {
    const int first =
        13 + chord.x - size.width / 2 + 3 * (chord.y - size.height / 2) + 9 * (chord.z - size.depth / 2);
    neighbours.bits |= ((1U << chord.length) - 1) << first;
  }
  for (int number = 0; number < Adjacency::count; ++number) {
    const auto [x, y, z] = Adjacency::offset_of(number);
    is_symmetric = is_symmetric && neighbours.has(x, y, z) == neighbours.has(-x, -y, -z);
  }
  if (!is_symmetric)
    throw InvalidArgument(Message() << Mention{"structure"}
                                    << " has sides of 1 or 3, and with each neighbour the opposite one");
  return {neighbours.bits & ~(1U << 13)};
}

}  // namespace

ChannelFilter::ChannelFilter(const Properties& what, const GraphBuilder& builder, std::vector<Image> inputs,
                             std::optional<double> yes)
    : Filter(what), inputs_(std::move(inputs)), yes_(yes) {
  for (const Image& input : inputs_) channel_counts_.push_back(builder.shape_of(input.number).channels);
}

std::vector<ImageNumber> ChannelFilter::input_numbers() const {
  std::vector<ImageNumber> numbers(inputs_.size());
  std::ranges::transform(inputs_, numbers.begin(), &Image::number);
  return numbers;
}

std::vector<Channel> ChannelFilter::channel_of_each(std::span<const Plane> planes, int channel) const {
  std::vector<Channel> channels;
  for (std::size_t k = 0; k < planes.size(); ++k)
    channels.push_back(Channel::of(planes[k], channel_counts_[k], channel, inputs_[k].yes));
  return channels;
}

void ChannelFilter::run(const FilterCall& call) const {
  for (int channel = 0; channel < channel_count(); ++channel) {
    std::vector<Channel> channels = channel_of_each(call.inputs, channel);
    channels.push_back(Channel::of(call.out, channel_count(), channel, yes_));
    run_channel(call, channels, channel);
  }
}

Parameter connectivity_option() {
  return {"connectivity",
          Kind::count,
          "N",
          "Which pixels are neighbours: 1 for those that share a face, 2 an edge, and 3 a corner. In a flat "
          "image, 1 gives 4 neighbours and 2 gives 8",
          "1",
          {1, 3}};
}

Parameter structure_option() {
  return {"structure", Kind::footprint, "F",
          "In place of a connectivity: the neighbours themselves, in a window of up to 3x3x3"};
}

Adjacency neighbours_in(const GraphBuilder& builder, const Settings& settings) {
  const Shape shape = builder.shape();
  if (settings.contains("structure")) {
    const Footprint structure = setting<Footprint>(settings, "structure").for_image(shape);
    builder.require_room_for(structure.size());
    return neighbours_under(structure);
  }
  return Adjacency::within(static_cast<int>(setting<std::int64_t>(settings, "connectivity")),
                           static_cast<int>(axis_count_of(shape)));
}

void note_possible_labels(GraphBuilder& builder) {
  const SampleType in = builder.pipeline_input().type;
  const SampleType out = builder.output_type();
  if (builder.meaning.is_mask || builder.meaning.are_classes || builder.meaning.are_labels ||
      builder.shape().alpha || in == SampleType::boolean || out == SampleType::boolean)
    return;
  // A format without 32 bits has to know that it may take a narrower type.
  builder.meaning.may_be_labels |= in != out || (is_wide_integer(in) && !builder.missing);
}

double highest_label_in(SampleType type) {
  return is_integer(type) ? full_scale(type)
                          : std::min(std::ldexp(2, fraction_bits_of(type)), full_scale(SampleType::u32));
}

void add_narrowing(GraphBuilder& builder, double highest, SampleType stored) {
  if (builder.shape().type == stored && is_integer(stored) && highest >= full_scale(stored)) return;
  add_node(builder, std::make_shared<Narrowing>(builder, highest), stored);
}

void drop_alpha(GraphBuilder& builder, double hidden) {
  if (!builder.shape().alpha) return;
  builder.widen_for(builder.current());
  hide_colours(builder, hidden);
  std::vector<double> colours(builder.shape().channels - 1);
  std::iota(colours.begin(), colours.end(), 0);
  builder.add_early([&] { plan_as(builder, "channel", {{"channels", colours}, {"alpha", "separate"}}); });
}

ChannelFilter::Image image_beside(GraphBuilder& builder, const char* parameter, double hidden) {
  const Meaning so_far = builder.meaning;
  const ImageNumber image = beside(builder, marked(builder, builder.image(parameter)), [&] {
    builder.meaning = builder.meaning_of(parameter);
    drop_alpha(builder, hidden);
  });
  builder.meaning = so_far;
  const Shape first = builder.shape();
  const Shape own = builder.shape_of(image);
  if (Region::whole(own) != Region::whole(first) || (own.channels != 1 && own.channels != first.channels))
    throw InvalidArgument(cat("the image for '", parameter,
                              "' must have the size of the first, and its channels or one, but they are ",
                              to_string(own), " and ", to_string(first)));
  return {image, yes_of(builder, builder.meaning_of(parameter))};
}

void keeping_missing(GraphBuilder& builder, const std::function<void()>& add) {
  const ImageNumber before = builder.current();
  if (!builder.missing || builder.missing->fill || is_integer(builder.shape().type)) return add();
  builder.keep_for_later(before);
  add();
  builder.widen_for(builder.current());
  keep_missing(builder, before, {});
}

}  // namespace clfilter::detail
