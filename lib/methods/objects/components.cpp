// The launches for connected components (cl/objects/forest.cl).

#include "methods/objects/launching.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/objects/forest.cl.
struct Words {
  std::uint32_t across, count, width, height, depth, neighbours;
};
constexpr std::size_t word_bits = 32, scan_fan = 32;
/// So that the numbers of all nodes, and of all objects, fit 31 bits.
constexpr std::size_t most_words = (std::size_t{1} << 26) - 1;

std::uint32_t saturated(std::uint64_t number) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(number, UINT32_MAX));
}
std::size_t words_in(const Shape& shape) { return divide_up(shape.width, word_bits) * all_rows(shape); }

class Forest {
 public:
  Forest(Lowering& lowering, const Question& question, const Shape& shape)
      : lowering_(lowering),
        question_(question),
        shape_(shape),
        words_{saturated(divide_up(shape.width, word_bits)),
               saturated(words_in(shape)),
               saturated(shape.width),
               saturated(shape.height),
               saturated(shape.depth),
               question.neighbours.bits},
        trouble_(lowering, lowering.limits_loops()),
        bits_(list_of(1)),
        notes_(list_of(1)),
        summary_(list_of(1, 64 + words_.count / 16)),
        parents_(list_of(runs_in_word())),
        facts_(list_of(runs_in_word())) {}

  /// False if the driver has cut a loop short.
  bool answer(std::span<const Channel> channels) {
    using enum Question::Kind;
    pack(channels[0], question_.takes_zeros, bits_);
    if (question_.kind == marked) pack(channels[1], false, notes_);
    launch("join_runs", "objects/join.cl", 4096,
           with_words().buffer(bits_).buffer(parents_).buffer(trouble_.buffer));
    launch("gather_facts", "objects/gather.cl", 1024, with_all());
    if (question_.kind == number) scan_counts();
    if (question_.kind == largest) find_largest();
    launch("answer_question", "objects/answer.cl", 1024, with_all());
    Arguments arguments =
        sides_of(shape_).value_of("Words", words_).buffer(bits_).buffer(facts_).buffer(notes_);
    launch_for_pixels(lowering_,
                      source("paint_answers", "objects/paint.cl", std::array{channels[0], channels.back()},
                             Constants().set("PAINTING", question_.painting)),
                      shape_, 32, add_channel(add_channel(arguments, channels[0]), channels.back()));
    return !trouble_.has_come();
  }

 private:
  std::size_t runs_in_word() const {
    return divide_up(std::min(shape_.width, word_bits), question_.neighbours.has(1, 0, 0) ? 2 : 1);
  }
  std::shared_ptr<Buffer> list_of(std::size_t for_each_word, std::size_t more = 0) const {
    return lowering_.allocate((for_each_word * words_.count + more) * sizeof(std::uint32_t));
  }
  ProgramSource source(const char* entry, const char* file, std::span<const Channel> channels = {},
                       Constants constants = {}) const {
    return object_source(lowering_, entry, {"objects/forest.cl", file}, channels, std::move(constants));
  }
  void launch(const char* entry, const char* file, double work, const Arguments& arguments) {
    launch_for_each(lowering_, source(entry, file), words_.count, work, arguments);
  }

  Arguments with_words() const { return Arguments(SampleType::f32).value_of("Words", words_); }
  Arguments with_all() const {
    const std::array numbers{static_cast<std::uint32_t>(question_.kind), question_.is_negated ? 1U : 0U,
                             saturated(question_.fewest), saturated(question_.most)};
    return with_words()
        .value_of("Question", numbers)
        .buffer(bits_)
        .buffer(parents_)
        .buffer(facts_)
        .buffer(notes_)
        .buffer(summary_)
        .buffer(trouble_.buffer);
  }

  void pack(const Channel& channel, bool takes_zeros, const std::shared_ptr<Buffer>& into) {
    Arguments arguments = with_words();
    launch_for_each(lowering_, source("pack_bits", "objects/pack.cl", {&channel, 1}), words_.count, 1024,
                    add_channel(arguments, channel)
                        .int32(takes_zeros)
                        .buffer(into)
                        .int32(into == bits_)
                        .buffer(parents_)
                        .buffer(facts_));
  }

  void scan_counts() {
    for (std::uint32_t first = 0, count = words_.count; count > 1;
         first += count, count = saturated(divide_up(count, scan_fan)))
      launch_for_each(
          lowering_, source("scan_level", "objects/scan.cl"), divide_up(count, scan_fan), 512,
          Arguments(SampleType::f32).buffer(summary_).value_of("uint", first).value_of("uint", count));
  }

  void find_largest() {
    summary_ = filled_words(lowering_, 2 * shape_.frames, 0);
    for (int round = 0; round < 2; ++round)
      launch("find_largest", "objects/largest.cl", 256,
             with_words().buffer(bits_).buffer(parents_).buffer(facts_).int32(round).buffer(summary_));
  }

  Lowering& lowering_;
  const Question& question_;
  Shape shape_;
  Words words_;
  Trouble trouble_;
  std::shared_ptr<Buffer> bits_, notes_, summary_, parents_, facts_;
};

}  // namespace

void emit_question(Lowering& lowering, const Question& question, std::span<const Channel> channels) {
  const Shape& shape = channels[0].shape();
  if (suits_programs(lowering, shape) && words_in(shape) <= most_words &&
      Forest(lowering, question, shape).answer(channels))
    return;
  on_host_with(lowering, "components", channels, true, [&](Host& host, std::span<const HostChannel> views) {
    answer_on_host(host, question, views[0], views.size() > 2 ? &views[1] : nullptr, views.back());
  });
}

}  // namespace clfilter::detail
