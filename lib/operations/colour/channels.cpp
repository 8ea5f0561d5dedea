// The steps that change an image's channels.

#include "operations/alpha/hiding.hpp"
#include "operations/colour/light.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

void add_channels(GraphBuilder& builder, const char* name, const std::vector<Expression>& channels,
                  bool alpha, SampleType type) {
  add_pointwise(builder, name, by_channel(channels), {builder.current()}, static_cast<int>(channels.size()),
                alpha, type);
}

/// The items of a text with commas between them, or of a list of numbers.
std::vector<std::string> items_in(const Setting& value) {
  std::vector<std::string> items;
  if (const auto* text = std::get_if<std::string>(&value)) {
    for (const std::string_view part : split(*text, ',')) items.emplace_back(trim(part));
  } else {
    for (const double number : std::get<std::vector<double>>(value)) items.push_back(cat(number));
  }
  return items;
}

std::vector<std::string> names_of_channels(const GraphBuilder& builder) {
  const Shape shape = builder.shape();
  std::vector<std::string> names = builder.meaning.channel_names;
  if (names.empty() && colours_of(shape) == 3) names = {"red", "green", "blue"};
  names.resize(shape.channels);
  if (shape.alpha && names.back().empty()) names.back() = "alpha";
  return names;
}

int channel_named(const std::string& item, const std::vector<std::string>& names) {
  if (const auto number = to_number<int>(item)) {
    if (*number >= 0 && *number < std::ssize(names)) return *number;
    throw InvalidArgument(cat("there is no channel ", *number, "; the image's are 0 to ", names.size() - 1));
  }
  const auto matches = [&](const std::string& name) {
    return !name.empty() && lower_case(trim(name)) == lower_case(item);
  };
  const auto count = std::ranges::count_if(names, matches);
  if (count == 1) return static_cast<int>(std::ranges::find_if(names, matches) - names.begin());
  std::vector<std::string> known;
  for (const std::string& name : names) {
    if (!name.empty() && count == 0) known.push_back(in_quotes(name));
  }
  known.push_back(cat("a number from 0 to ", names.size() - 1));
  throw InvalidArgument(cat(count == 0 ? "no channel is named " : "several channels are named ",
                            in_quotes(item), "; use ", one_of(known)));
}

Meaning with_picked_channels(const Meaning& before, const std::vector<int>& picked,
                             const std::vector<std::string>& names, int colours) {
  Meaning meaning = before;
  meaning.picked_channels.clear();
  meaning.channel_names.clear();
  std::vector<Calibration> calibration;
  for (const int channel : picked) {
    meaning.picked_channels.push_back(before.picked_channels.empty() || !before.has_input_channels
                                          ? channel
                                          : before.picked_channels[channel]);
    meaning.channel_names.push_back(names[channel]);
    calibration.push_back(before.calibration_of(channel));
  }
  calibration.resize(colours);
  return meaning.calibrated(calibration);
}

void plan_channel(GraphBuilder& builder, const Settings& settings) {
  const Shape in = builder.shape();
  const std::vector<std::string> names = names_of_channels(builder);
  std::vector<int> picked;
  for (const std::string& item : items_in(settings.at("channels")))
    picked.push_back(channel_named(item, names));
  // Each is a number of the launch, and some drivers allow only 1 KB of those.
  constexpr std::size_t most_picked = 64;
  if (picked.empty() || picked.size() > most_picked)
    throw InvalidArgument(cat("channel picks 1 to ", most_picked, " channels, not ", picked.size()));
  // Alpha stays with the colours, unless it has been picked as one of them.
  const bool heeds = heeds_alpha(builder, alpha_in(settings));
  if (heeds && std::ranges::count(picked, in.channels - 1) == 0) picked.push_back(in.channels - 1);
  const bool has_alpha = in.alpha && picked.size() > 1 && picked.back() == in.channels - 1;
  std::vector<Expression> channels;
  std::ranges::transform(picked, std::back_inserter(channels),
                         [](int channel) { return Expression::sample(0, channel); });
  add_channels(builder, "channel", channels, has_alpha, builder.result_type(in.type));
  builder.meaning = with_picked_channels(builder.meaning, picked, names, colours_of(builder.shape()));
}

void plan_grey(GraphBuilder& builder, const Settings& settings) {
  const Shape in = builder.shape();
  if (colours_of(in) == 1) return;
  Meaning& meaning = builder.meaning;
  const bool is_uniform =
      std::ranges::count(meaning.calibration, meaning.calibration_of(0)) == std::ssize(meaning.calibration);
  if (colours_of(in) != 3 || !is_uniform)
    throw InvalidArgument(
        Message(cat("grey takes red, green and blue on one scale, but the image has ", colours_of(in),
                    is_uniform ? " channels that are not alpha" : " channels with different scales",
                    "; pick three with "))
        << Mention{"channel", "0,1,2"} << ", or weigh them with " << Mention{"calc"});
  // Counted from green, so that a grey pixel keeps its value exactly.
  const Expression green = Expression::sample(0, 1);
  const Expression finite = choose(is_finite(green), green, Expression(Operator::zero));
  const auto weighted = [&](int channel, double weight, const Expression& sum) {
    return multiply_add(Expression::sample(0, channel) - finite, weight, sum);
  };
  std::vector<Expression> channels{weighted(2, 0.0722, weighted(0, 0.2126, green))};
  const bool keeps_alpha = heeds_alpha(builder, alpha_in(settings));
  if (keeps_alpha) channels.push_back(Expression::sample(0, 3));
  add_channels(builder, "grey", channels, keeps_alpha, builder.result_type(builder.real()));
  meaning.has_input_channels = false;
  meaning.channel_names.clear();
  meaning.calibration.resize(meaning.calibration.empty() ? 0 : 1);
}

/// As shares of white, or as samples.
struct Colour {
  std::vector<double> values;
  bool is_share;
};

Colour colour_in(const Settings& settings) {
  const std::vector<std::string> items = items_in(settings.at("colour"));
  const std::string word = items.size() == 1 ? lower_case(items[0]) : "";
  if (word == "white" || word == "black") return {{word == "white" ? 1.0 : 0.0}, true};
  Colour colour{{}, word.starts_with('#')};
  if (colour.is_share && (word.size() == 4 || word.size() == 7) &&
      word.find_first_not_of("0123456789abcdef", 1) == std::string::npos) {
    for (std::size_t digits = word.size() / 3, k = 1; k < word.size(); k += digits)
      colour.values.push_back(std::stoi(word.substr(k, digits), nullptr, 16) / (digits == 1 ? 15.0 : 255.0));
    return colour;
  }
  for (const std::string& item : items) {
    const std::optional<double> value = to_number<double>(item);
    if (!value || !std::isfinite(*value) || (items.size() != 1 && items.size() != 3))
      throw InvalidArgument(
          cat(in_quotes(items.size() == 1 || !value ? item : cat(items[0], ",...")),
              " is no colour; use white, black, '#RRGGBB', or one or three samples, as in 255,128,0"));
    colour.values.push_back(*value);
  }
  return colour;
}

void plan_flatten(GraphBuilder& builder, const Settings& settings) {
  const Shape in = builder.shape();
  if (!in.alpha) return;
  const std::vector<std::string> names = names_of_channels(builder);
  auto [values, is_share] = colour_in(settings);
  if (std::ranges::count(values, values[0]) == std::ssize(values)) values.resize(1);
  const int colours = colours_of(in);
  constexpr int most_colours = 16;
  if (colours > most_colours)
    throw InvalidArgument(cat("flatten takes up to ", most_colours, " channels beside alpha, not ", colours));
  if (values.size() > 1 && colours != 1 && colours != 3)
    throw InvalidArgument(cat("the colour has ", values.size(), " values, but the image has ", colours,
                              " channels beside alpha"));
  const double white = white_of(builder);
  const Expression opacity =
      Expression::sample(0, colours) /
      (builder.meaning.has_new_alpha ? builder.full_output() : full_scale(builder.pipeline_input().type));
  const Expression one(Operator::one);
  std::vector<Expression> channels;
  for (int c = 0; c < std::max<int>(colours, static_cast<int>(values.size())); ++c) {
    const Expression given =
        require_finite(values[c % values.size()] * (is_share ? white : 1), "the colour", builder.real());
    const Expression behind = builder.is_linear ? as_linear_light(given, white) : given;
    const Expression own = Expression::sample(0, c % colours);
    channels.push_back(choose(is_equal(opacity, Expression(Operator::zero)), behind,
                              multiply_add(own, opacity, behind * (one - opacity))));
  }
  add_channels(builder, "flatten", channels, false, builder.result_type(builder.real()));
  std::vector<int> picked(channels.size());
  for (int c = 0; int& each : picked) each = c++ % colours;
  builder.meaning = with_picked_channels(builder.meaning, picked, names, static_cast<int>(picked.size()));
}

}  // namespace

Descriptor describe_channel() {
  using enum SampleType;
  return {{.name = "channel",
           .option = "--channel",
           .summary = "Pick channels, or change their order",
           .effect = {Levels::picks},
           .argument = Parameter{"channels", Kind::text, "LIST",
                                 "Numbers from 0, or the file's names, with commas between them"},
           .options = {alpha_option()},
           .checks = {{"two", with({{"channels", "2,0"}}), {layout(u16, 6)}}},
           .mixes_channels = true},
          plan_channel};
}

Descriptor describe_grey() {
  return {{.name = "grey",
           .option = "--grey",
           .summary = "Turn red, green and blue into grey",
           .formula = "out = 0.2126 R + 0.7152 G + 0.0722 B",
           .effect = {Levels::keeps},
           .options = {alpha_option()},
           .checks = {{"plain", with({}), {layout(SampleType::u8, 4, true)}}},
           .mixes_channels = true},
          plan_grey};
}

Descriptor describe_flatten() {
  return {{.name = "flatten",
           .option = "--flatten",
           .summary = "Lay a picture with alpha over a colour",
           .effect = {Levels::keeps},
           .argument = Parameter{"colour", Kind::text, "COLOUR",
                                 "white, black, '#RRGGBB', or one or three samples with commas between them"},
           .checks = {{"orange", with({{"colour", "#f80"}}), {layout(SampleType::u8, 4, true)}}},
           .mixes_channels = true},
          plan_flatten,
          [](const Settings& settings) { colour_in(settings); }};
}

}  // namespace clfilter::detail
