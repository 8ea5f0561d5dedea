// A user's expression on the samples of each pixel.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/calc_text.hpp"
#include "primitives/expression.hpp"

namespace clfilter::detail {
namespace {

/// Each is an argument of the launch, and some drivers allow only 1 KB of those.
constexpr std::ptrdiff_t most_calc_numbers = 64;

std::vector<std::string> names_in_calc(const Settings& settings) {
  std::vector<std::string> names;
  read_calc(setting<std::string>(settings, "expression"), [&](const std::string& name, int) {
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    return first_sample();
  });
  if (names.size() >= most_expression_inputs)
    throw InvalidArgument(cat("an expression reads at most ", most_expression_inputs - 1, " named results"));
  return names;
}

bool is_a_truth(const Term& term) {
  return term.operation >= Operator::less && term.operation <= Operator::either;
}

/// Whether an integer can hold each of its values without rounding.
bool gives_whole_numbers(const Expression& result) {
  std::vector<bool> is_whole;
  for (const Term& term : result.terms()) {
    const auto& [operation, operands, number, operand_count] = term;
    is_whole.push_back(is_a_truth(term) || operation == Operator::round_down ||
                       operation == Operator::round_to_even || operation == Operator::not_a_number ||
                       (operation == Operator::number && number == std::floor(number)) ||
                       (operation == Operator::choose && is_whole[operands[1]] && is_whole[operands[2]]));
  }
  return is_whole.back();
}

/// Has the run look for clipping, unless the expression itself may put results at an end of their range.
void watch_for_clipping(GraphBuilder& builder, const Expression& result) {
  const std::vector<Term> terms = result.terms();
  const auto sets_levels = [&](const Term& term) {
    return is_a_truth(term) || term.operation == Operator::least || term.operation == Operator::greatest ||
           (term.operation == Operator::subtract && terms[term.operands[0]].operation == Operator::number);
  };
  if (std::ranges::none_of(terms, sets_levels)) builder.expect_clipping(result.root() != Operator::subtract);
}

void require_room_for_nan(GraphBuilder& builder, const Expression& result) {
  if (builder.missing || !is_integer(builder.output_type()) ||
      std::ranges::count(result.terms(), Operator::not_a_number, &Term::operation) == 0)
    return;
  const Message message =
      Message(cat(to_string(builder.output_type()), " cannot hold the expression's nan; give "))
      << Mention{"type", "f32"} << ", or name a value for missing samples with " << Mention{"nodata"};
  if (builder.meaning.is_stated) throw InvalidArgument(message);
  // A bare shape may stand for a file that has a no-data value.
  builder.warn(message);
}

/// Whether it divides by anything but a plain number.
bool is_a_ratio(const Expression& result) {
  const std::vector<Term> terms = result.terms();
  return terms.back().operation == Operator::divide &&
         terms[terms.back().operands[1]].operation != Operator::number;
}

/// The images of a step `calc`, and the channels of its result.
class CalcImages {
 public:
  CalcImages(GraphBuilder& builder, const Settings& settings)
      : builder_(builder),
        text_(setting<std::string>(settings, "expression")),
        alpha_(alpha_in(settings)),
        names_(names_in_calc(settings)) {
    add_input(builder.current(), builder.meaning);
    for (std::size_t k = 0; k < names_.size(); ++k) {
      const ImageNumber image = builder.image("named", k);
      if (Region::whole(builder.shape_of(image)) != Region::whole(builder.shape()))
        throw InvalidArgument(cat("calc needs images of one size, but x is ", to_string(builder.shape()),
                                  " and @", names_[k], " is ", to_string(builder.shape_of(image))));
      add_input(alpha_ == Alpha::separate ? image : with_hidden_as(builder, image, 0),
                builder.meaning_of("named", k));
    }
    count_colours();
    channels.push_back(colours_ + (heeds_alpha(builder, alpha_) ? 1 : 0));
  }

  /// Each of the text's results, on the values that the samples stand for.
  std::vector<Expression> results() const {
    return read_calc(
        text_, [this](const std::string& name, int channel) { return value_of(input_named(name), channel); });
  }

  /// With the first image's alpha.
  Expression with_alpha(const Expression& colours) const {
    if (!heeds_alpha(builder_, alpha_)) return colours;
    return choose(is_equal(Expression(Operator::channel), colours_),
                  Expression::sample(0, is_in_place(0) ? own_channel : channels[0] - 1), colours);
  }

  bool keeps_channels() const { return is_in_place(0) && !mixes_channels_; }
  bool reads_physical_values() const { return reads_physical_values_; }

  std::vector<ImageNumber> images;
  std::vector<Meaning> meanings;
  std::vector<int> channels;  ///< Of each image, and then of the result.

 private:
  void add_input(ImageNumber image, const Meaning& meaning) {
    images.push_back(image);
    meanings.push_back(meaning);
    channels.push_back(builder_.shape_of(image).channels);
  }

  int input_named(const std::string& name) const {
    return name.empty() ? 0 : static_cast<int>(std::ranges::find(names_, name) - names_.begin()) + 1;
  }
  int colours_of(int input) const {
    return channels[input] - (builder_.shape_of(images[input]).alpha && alpha_ != Alpha::separate ? 1 : 0);
  }
  bool is_in_place(int input) const { return channels[input] == channels.back(); }
  bool is_calibrated(int input) const {
    return std::ranges::any_of(meanings[input].calibration,
                               [](const Calibration& each) { return each.scale != 1 || each.offset != 0; });
  }

  /// The result has a channel for each of several expressions. A single one has those of the images that it
  /// names without a channel.
  void count_colours() {
    int mentions = 0;
    const std::size_t results =
        read_calc(text_, [&](const std::string& name, int channel) {
          ++mentions;
          note_mention(name.empty() ? "x" : cat("@", name), input_named(name), channel);
          return first_sample();
        }).size();
    if (results > 1 && colours_ > 1)
      throw InvalidArgument(
          cat("each of several results needs to name its channels, as in x[0], because the image has ",
              colours_));
    if (results > 1 || mentions == 0) colours_ = results > 1 ? static_cast<int>(results) : colours_of(0);
    if (results > 1 && reads_alpha_ && static_cast<int>(results) == channels[0])
      throw InvalidArgument(
          Message("calc keeps alpha as a further channel; leave its result out, or compute it with ")
          << Mention{"alpha", "separate"});
    mixes_channels_ = mixes_channels_ || results > 1;
  }

  void note_mention(const std::string& image, int input, int channel) {
    if (channel >= channels[input])
      throw InvalidArgument(
          cat("there is no ", image, "[", channel, "]; its channels are 0 to ", channels[input] - 1));
    reads_alpha_ = reads_alpha_ || (input == 0 && channel == colours_of(0));
    reads_physical_values_ = reads_physical_values_ || is_calibrated(input);
    mixes_channels_ = mixes_channels_ || (channel != own_channel && channels[input] > 1);
    if (channel != own_channel || colours_of(input) == 1) return;
    if (colours_ > 1 && colours_ != colours_of(input))
      throw InvalidArgument(cat(image, " has ", colours_of(input), " channels, and another image has ",
                                colours_, "; name a channel, as in ", image, "[0]"));
    colours_ = colours_of(input);
  }

  /// Physical values, or for a mask 0 to 1. An image of one channel serves all those of the result.
  Expression value_of(int input, int channel) const {
    const int colours = colours_of(input);
    const std::vector<Calibration>& calibration = meanings[input].calibration;
    const bool is_uniform =
        !is_calibrated(input) || std::ranges::count(calibration, calibration[0]) == std::ssize(calibration);
    if (channel == own_channel && !(is_in_place(input) && colours == colours_ && is_uniform)) {
      std::vector<Expression> each;
      each.reserve(colours);
      for (int c = 0; c < colours; ++c) each.push_back(value_of(input, c));
      return by_channel(each);
    }
    Expression sample = Expression::sample(input, channel);
    if (channel >= colours) return sample;
    if (meanings[input].is_mask) return mask_as_share(builder_, sample);
    const Calibration own = meanings[input].calibration_of(std::max(channel, 0));
    return is_calibrated(input) ? multiply_add(sample, own.scale, own.offset) : sample;
  }

  const GraphBuilder& builder_;
  std::string text_;
  Alpha alpha_;
  std::vector<std::string> names_;
  int colours_ = 1;
  bool mixes_channels_ = false, reads_alpha_ = false, reads_physical_values_ = false;
};

void plan_calc(GraphBuilder& builder, const Settings& settings) {
  const CalcImages given(builder, settings);
  std::vector<Expression> results = given.results();
  Meaning meaning = builder.meaning.after({Levels::replaces});
  meaning.has_many_zeros = meaning.is_any_number = true;
  meaning.has_input_channels = meaning.has_input_channels && given.keeps_channels();
  if (!meaning.has_input_channels) meaning.channel_names.clear();
  meaning.is_physical = (given.reads_physical_values() || builder.meaning.is_physical) &&
                        !std::ranges::all_of(results, gives_whole_numbers);
  meaning.is_ratio = meaning.comes_from_integers && std::ranges::any_of(results, is_a_ratio);
  for (Expression& result : results) {
    require_room_for_nan(builder, result);
    watch_for_clipping(builder, result);
    if (builder.missing) result = result.spreading_nan();
  }
  const Expression whole = given.with_alpha(by_channel(results));
  const std::vector<Term> terms = whole.terms();
  if (std::ranges::count(terms, Operator::number, &Term::operation) > most_calc_numbers)
    throw InvalidArgument(
        cat("the expression has more than ", most_calc_numbers,
            " numbers, with its channels' scales and offsets; split it into several steps"));
  for (const Term& term : terms) require_finite(term.number, "a number of the expression", builder.real());

  // Truths go on to later steps as bytes.
  const bool are_truths = is_a_truth(terms.back()) && !builder.missing;
  const SampleType type = builder.result_type(are_truths ? SampleType::boolean : builder.real());
  if (given.images.size() <= 2 && is_samplewise(whole, given.channels) && whole.is_short()) {
    add_expression(builder, "calc", whole,
                   given.images.size() > 1 ? std::optional(given.images[1]) : std::nullopt, type);
  } else {
    const bool alpha =
        heeds_alpha(builder, alpha_in(settings)) || (builder.shape().alpha && given.keeps_channels());
    add_pointwise(builder, "calc", whole, given.images, given.channels.back(), alpha, type);
  }
  for (std::size_t k = 1; k < given.images.size(); ++k) {
    if (given.channels[k] == given.channels.back())
      hide_gaps_of_map(builder, alpha_in(settings), given.images[k], given.meanings[k]);
  }
  builder.meaning = meaning;
}

bool reads_only_own_sample(const Settings& settings) {
  bool reads_others = false;
  const auto results =
      read_calc(setting<std::string>(settings, "expression"), [&](const std::string& name, int channel) {
        reads_others = reads_others || !name.empty() || channel != own_channel;
        return first_sample();
      });
  return !reads_others && results.size() == 1 && results[0].reads(0) &&
         std::ranges::count(results[0].terms(), Operator::channel, &Term::operation) == 0;
}

}  // namespace

Descriptor describe_calc() {
  using enum SampleType;
  const auto with_text = [](const char* text) { return with({{"expression", text}}); };
  return {
      .operation =
          {.name = "calc",
           .option = "--calc",
           .summary = "Compute an expression at each pixel",
           .effect = {Levels::states},
           .uses_scale = true,
           .argument = Parameter{"expression", Kind::expression, "EXPR",
                                 "C's operators on x, channels such as x[3], and @NAMEs. Several with "
                                 "commas between them are the result's channels"},
           .options = {alpha_option()},
           .checks = {{"arithmetic",
                       with_text("x > 90 ? (x - 7) / 3 : max(x * x % 50, @in)"),
                       {layout(u8, 3), layout(f32, 2, true)}},
                      {"functions",
                       with_text("sin(x) + cos(3 * x) + atan2(x - 9, 5) + pow(x, 0.4) + log10(hypot(x, 2))"),
                       {layout(f32, 1), layout(f64, 1)}},
                      {"channels", with_text("x[2] - x[0], x[1]"), {layout(i16, 3), layout(f32, 6, true)}}},
           .mixes_channels = true,
           .keeps_channels_apart = reads_only_own_sample},
      .plan = plan_calc,
      .names_read = names_in_calc};
}

}  // namespace clfilter::detail
