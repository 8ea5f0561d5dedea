#include "operations/objects/asking.hpp"

#include "methods/objects/objects.hpp"
#include "operations/pointwise/adding.hpp"
#include "primitives/objects/seams.hpp"

namespace clfilter::detail {
namespace {

/// An image that is not cut goes to the device. One that is, goes through the host block by block, because
/// the seams are joined there.
class Asking final : public ChannelFilter {
 public:
  Asking(const GraphBuilder& builder, const char* name, const Question& question,
         const std::vector<Image>& inputs, std::uint64_t mark_bits)
      : ChannelFilter({.name = name,
                       .halo = {.edge = Halo::Edge::bounded},
                       .scratch = planes_for(builder, question.neighbours.has(1, 0, 0) ? 8 : 12),
                       .fixed_bytes = 2048,
                       .measures = Measures::when_cut,
                       .measured_inputs = inputs.size(),
                       .is_anchored = true,
                       .moves_pixels = true,
                       .follows_data = true},
                      builder, inputs, builder.full_output()),
        question_(question),
        blocks_(builder.shape(), question),
        mark_bits_(mark_bits),
        key_(builder.next()) {}

  Region needs(std::size_t, const Region&, const Region& region, std::int64_t) const override {
    return blocks_.around(region);
  }
  Region needs_to_measure(const Region& region) const override { return blocks_.around(region); }

  Measurement measure(const MeasureCall& call) const override {
    Measurement pieces;
    for (int channel = 0; channel < channel_count(); ++channel) {
      on_host_with(call.lowering, "pieces of objects", with_mark_bits(channel_of_each(call.inputs, channel)),
                   false, [&](Host& host, std::span<const HostChannel> views) {
                     blocks_.list_pieces(host,
                                         {views[0], has_marks() ? &views[1] : nullptr, call.held, channel},
                                         call.region, pieces);
                   });
    }
    return pieces;
  }

  Measurement merge(const Measurement& first, const Measurement& second) const override {
    Measurement both = first;
    both.insert(both.end(), second.begin(), second.end());
    return both;
  }

  Measurement conclude(Measurement merged, const Measurement&) const override {
    return blocks_.answers_for(merged);
  }

 private:
  bool has_marks() const { return question_.kind == Question::Kind::marked; }

  std::vector<Channel> with_mark_bits(std::vector<Channel> channels) const {
    if (has_marks()) channels[1].format.magnitude &= mark_bits_;
    return channels;
  }

  void run_channel(const FilterCall& call, std::span<const Channel> channels, int channel) const override {
    if (call.uncut)
      return emit_question(call.lowering, question_, with_mark_bits({channels.begin(), channels.end()}));
    on_host_with(call.lowering, "pieces of objects", std::array{channels.front(), channels.back()}, true,
                 [&](Host& host, std::span<const HostChannel> views) {
                   blocks_.paint(host, {views[0], nullptr, call.placement.held, channel}, call.measured(key_),
                                 call.placement.wanted, views[1]);
                 });
  }

  Question question_;
  Blocks blocks_;
  std::uint64_t mark_bits_;
  ImageNumber key_;
};

}  // namespace

void add_question(GraphBuilder& builder, const char* name, const Question& question, SampleType type,
                  std::optional<ImageNumber> marks, std::uint64_t mark_bits) {
  // The node before may as well write bytes, which in bands wait in a quarter of the room.
  if (question.painting != Question::Painting::samples_but_refused && marks != builder.current())
    builder.join_last(is_less(Expression(Operator::zero), absolute(first_sample())), {}, SampleType::boolean);
  std::vector<ChannelFilter::Image> inputs{{builder.current()}};
  if (marks) inputs.push_back({*marks});
  add_node(builder, std::make_shared<Asking>(builder, name, question, inputs, mark_bits), type);
}

void add_labelling(GraphBuilder& builder, Adjacency neighbours) {
  const SampleType type = label_type(builder);
  add_question(builder, "label",
               {.kind = Question::Kind::number,
                .painting = Question::Painting::numbers,
                .neighbours = neighbours,
                .highest_label = static_cast<std::uint64_t>(full_scale(type))},
               type);
}

}  // namespace clfilter::detail
