// Reads and checks settings against their parameters, for every front end.

#include "graph/descriptor.hpp"

#include <utility>

#include <clfilter/error.hpp>
#include <clfilter/files.hpp>
#include <clfilter/missing.hpp>

#include "context/engine.hpp"
#include "graph/lengths.hpp"

namespace clfilter {
namespace detail {
namespace {

using Kind = Parameter::Kind;
using Numbers = std::vector<double>;

template <class Number>
Number number_in(std::string_view text) {
  if (const auto number = to_number<Number>(trim(text))) return *number;
  throw InvalidArgument(
      cat(in_quotes(text), " is not a ", std::is_integral_v<Number> ? "whole number" : "number"));
}

Numbers numbers_in(std::string_view text, char separator) {
  Numbers numbers;
  for (const std::string_view part : split(text, separator)) numbers.push_back(number_in<double>(part));
  return numbers;
}

/// With or without its "@".
std::string result_name(std::string_view text) {
  if (text.starts_with('@')) text.remove_prefix(1);
  if (text.empty() || text.starts_with('-'))
    throw InvalidArgument(cat(in_quotes(text), " is no name for a result"));
  return std::string(text);
}

/// As in "a=1,b=2".
NamedNumbers assignments_in(std::string_view text) {
  NamedNumbers values;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t sign = part.find('=');
    if (sign == std::string_view::npos) throw InvalidArgument(cat(in_quotes(part), " is not NAME=NUMBER"));
    values[std::string(trim(part.substr(0, sign)))] = number_in<double>(part.substr(sign + 1));
  }
  return values;
}

Setting from_text(const Parameter& parameter, const std::string& text) {
  switch (parameter.kind) {
    case Kind::count:
      return number_in<std::int64_t>(text);
    case Kind::number:
      if (std::ranges::count(parameter.choices, lower_case(text)) != 0) return lower_case(text);
      if (parameter.takes_percents && text.ends_with('%')) return text;
      if (parameter.choices.empty() || to_number<double>(trim(text))) return number_in<double>(text);
      throw InvalidArgument(cat(in_quotes(text), " is not a number",
                                parameter.takes_percents ? ", a percentage" : "", ", ",
                                one_of(parameter.choices)));
    case Kind::choice:
      return lower_case(text);
    case Kind::border:
      return Border::parse(text);
    case Kind::weights:
      return load_kernel(text);
    case Kind::footprint:
      return load_footprint(text);
    case Kind::flag:
      return text == "true" || text == "false" ? Setting(text == "true") : Setting(text);
    case Kind::image:
    case Kind::images:
      return text.starts_with('@') ? Setting(Operand::named(result_name(text))) : Setting(text);
    case Kind::image_or_number:
      return text.starts_with('@') ? Setting(Operand::named(result_name(text)))
                                   : Setting(number_in<double>(text));
    case Kind::sigma:
      if (text.find(',') != std::string::npos)
        throw InvalidArgument(
            cat(in_quotes(text), " has a comma; write a fraction as 1.5, and a number for each axis as 2x1"));
      return numbers_in(lower_case(text), 'x');
    case Kind::program:
      return read_filter(as_path(text));
    case Kind::assignments:
      return assignments_in(text);
    case Kind::name:
      return result_name(text);
    case Kind::expression:
    case Kind::table:
    case Kind::sigmas:
    case Kind::size:
    case Kind::text:
      return text;
    default:
      if (parameter.takes_percents && text.find('%') != std::string::npos) return text;
      if (std::ranges::count(parameter.choices, lower_case(text)) != 0) return lower_case(text);
      return numbers_in(text, ',');
  }
}

Numbers checked_sigmas(const Numbers& sigmas) {
  if (sigmas.empty() || sigmas.size() > 3)
    throw InvalidArgument(cat("there are 1 to 3 sigmas or other numbers for the axes, not ", sigmas.size()));
  for (const double sigma : sigmas) {
    if (!(sigma >= 0) || !std::isfinite(sigma))
      throw InvalidArgument(cat("must be finite and 0 or more, not ", sigma));
  }
  return sigmas;
}

Setting from_numbers(const Parameter& parameter, const Numbers& numbers) {
  if (parameter.kind == Kind::sigma) return checked_sigmas(numbers);
  if (parameter.kind == Kind::sigmas || parameter.kind == Kind::size || parameter.kind == Kind::text)
    return numbers;
  const bool is_region = parameter.kind == Kind::region;
  const std::size_t count = is_region ? 4 : 2;
  const bool may_have_z = parameter.kind != Kind::pair;
  const bool has_z = may_have_z && numbers.size() == count / 2 * 3;
  if (numbers.size() != count && !has_z)
    throw InvalidArgument(cat(parameter.placeholder, " is ", count, " numbers, not ", numbers.size(),
                              may_have_z ? cat("; in a volume it may be ", count / 2 * 3) : ""));
  for (const double number : numbers) {
    require_finite(number, cat("each of ", parameter.placeholder));
    if (parameter.kind == Kind::pair) continue;
    if (number != std::floor(number)) throw InvalidArgument(cat("'", number, "' is not a whole number"));
    if (is_region ? number < 0 || number > 0x1p53 : std::abs(number) > INT32_MAX)
      throw InvalidArgument(cat(number, " is out of range for ", parameter.placeholder));
  }
  const auto size = [&](std::size_t k) { return static_cast<std::size_t>(numbers[k]); };
  const auto whole = [&](std::size_t k) { return static_cast<int>(numbers[k]); };
  if (is_region && has_z && size(5) == 0) throw InvalidArgument("the region must be at least 1 deep");
  if (is_region)
    return has_z ? Rect{size(0), size(1), size(3), size(4), size(2), size(5)}
                 : Rect{size(0), size(1), size(2), size(3)};
  if (parameter.kind == Kind::anchor)
    return Anchor{whole(0), whole(1), has_z ? std::optional(whole(2)) : std::nullopt};
  if (parameter.kind == Kind::footprint) return Window(whole(0), whole(1), has_z ? whole(2) : 1);
  return numbers;
}

template <class... Values>
bool holds_one_of(const Setting& value) {
  return (std::holds_alternative<Values>(value) || ...);
}

/// Text has been through from_text(), and is left only where the kind has words.
void require_kind(const Parameter& parameter, const Setting& value) {
  static const std::map<Kind, std::pair<bool (*)(const Setting&), const char*>> kinds{
      {Kind::flag, {holds_one_of<bool>, "true or false"}},
      {Kind::count, {holds_one_of<std::int64_t>, "a whole number"}},
      {Kind::number, {holds_one_of<double, std::string>, "a number"}},
      {Kind::pair, {holds_one_of<Numbers, std::string>, "two numbers"}},
      {Kind::choice, {holds_one_of<std::string>, "a word"}},
      {Kind::border, {holds_one_of<Border>, "a Border"}},
      {Kind::weights, {holds_one_of<Kernel>, "a Kernel"}},
      {Kind::footprint, {holds_one_of<Footprint>, "a size or a Footprint"}},
      {Kind::anchor, {holds_one_of<Anchor>, "an Anchor"}},
      {Kind::region, {holds_one_of<Rect, std::string>, "a Rect"}},
      {Kind::image, {holds_one_of<Operand>, "an Operand or an @NAME"}},
      {Kind::image_or_number, {holds_one_of<Operand, double>, "an Operand or a number"}},
      {Kind::images, {holds_one_of<std::vector<Operand>>, "Operands or @NAMEs"}},
      {Kind::sigma, {holds_one_of<Numbers>, "a number, or one for each axis"}},
      {Kind::sigmas, {holds_one_of<Numbers, std::string>, "numbers"}},
      {Kind::size,
       {holds_one_of<Numbers, std::string>, "a size for each axis, or a text such as 800x or 50%"}},
      {Kind::text, {holds_one_of<Numbers, std::string>, "a text or numbers"}},
      {Kind::program, {holds_one_of<UserFilter>, "a UserFilter"}},
      {Kind::assignments, {holds_one_of<NamedNumbers>, "NamedNumbers"}},
      {Kind::name, {holds_one_of<std::string>, "a name"}},
      {Kind::table, {holds_one_of<std::string>, "a name"}},
      {Kind::expression, {holds_one_of<std::string>, "a text"}}};
  if (const auto& [holds, wanted] = kinds.at(parameter.kind); !holds(value))
    throw InvalidArgument(
        cat("the value is of the wrong kind for ", parameter.name, ", which takes ", wanted));
}

void require_in_range(const Parameter::Range& range, double value) {
  if (!std::isfinite(value) && range.need_not_be_finite) return;
  if (!std::isfinite(value)) throw InvalidArgument(cat("must be finite, not ", value));
  if ((range.excludes_lowest ? value > range.lowest : value >= range.lowest) && value <= range.highest)
    return;
  const std::string wanted = std::isfinite(range.highest) ? cat("in ", range.excludes_lowest ? "(" : "[",
                                                                range.lowest, ", ", range.highest, "]")
                             : range.excludes_lowest      ? cat("above ", range.lowest)
                                                          : cat(range.lowest, " or more");
  throw InvalidArgument(cat("must be ", wanted, ", not ", value));
}

/// In the parameter's own type, if the value may stand for one of that.
Setting converted(const Parameter& parameter, Setting value) {
  if (const auto* text = std::get_if<std::string>(&value)) value = from_text(parameter, *text);
  if (const auto* side = std::get_if<std::int64_t>(&value);
      side != nullptr && parameter.kind == Kind::footprint)
    value = Window(std::get<Window>(from_numbers(parameter, Numbers(2, static_cast<double>(*side)))).width);
  if (const auto* mode = std::get_if<Border::Mode>(&value)) value = Border(*mode);
  if (const auto* numbers = std::get_if<Numbers>(&value)) value = from_numbers(parameter, *numbers);
  if (const auto* whole = std::get_if<std::int64_t>(&value);
      whole != nullptr && parameter.kind != Kind::count)
    value = static_cast<double>(*whole);
  if (const auto* number = std::get_if<double>(&value); number != nullptr && parameter.kind == Kind::sigma)
    value = checked_sigmas({*number});
  if (const auto* number = std::get_if<double>(&value);
      number != nullptr && (parameter.kind == Kind::sigmas || parameter.kind == Kind::text))
    value = Numbers{*number};
  if (const auto* image = std::get_if<Operand>(&value); image != nullptr && parameter.kind == Kind::images)
    value = std::vector{*image};
  if (const auto* window = std::get_if<Window>(&value)) value = Footprint(*window);
  if (const auto* kernel = std::get_if<Kernel>(&value);
      kernel != nullptr && parameter.kind == Kind::footprint)
    value = Footprint(*kernel);
  return value;
}

Setting normalised(const Parameter& parameter, const Setting& given) {
  if (has_unit(parameter, given)) return given;
  Setting value = converted(parameter, given);
  require_kind(parameter, value);

  if (const auto* count = std::get_if<std::int64_t>(&value)) {
    require_in_range(parameter.range, static_cast<double>(*count));
    if (*count < 0) throw InvalidArgument(cat("there are 0 or more ", parameter.name, ", not ", *count));
  }
  if (const auto* number = std::get_if<double>(&value)) require_in_range(parameter.range, *number);
  if (parameter.kind == Kind::sigmas) sigmas_in(value);
  if (const auto* word = std::get_if<std::string>(&value);
      word != nullptr && parameter.kind == Kind::choice && std::ranges::count(parameter.choices, *word) == 0)
    throw InvalidArgument(
        cat("unknown ", parameter.name, " ", in_quotes(*word), "; use ", one_of(parameter.choices)));
  return value;
}

}  // namespace

std::span<const Operand> operands_in(const Setting& value) {
  if (const auto* image = std::get_if<Operand>(&value)) return {image, 1};
  if (const auto* images = std::get_if<std::vector<Operand>>(&value)) return *images;
  return {};
}

Settings normalised(const Operation& operation, const Settings& given) {
  for (const auto& [name, value] : given) {
    if (operation.find(name) == nullptr)
      throw InvalidArgument(cat(operation.name, " has no parameter ", in_quotes(name)));
  }
  Settings all;
  if (const std::optional<Parameter>& argument = operation.argument) {
    if (!given.contains(argument->name))
      throw InvalidArgument(cat(operation.name, " needs its ", argument->name));
    all.emplace(argument->name, normalised(*argument, given.at(argument->name)));
  }
  for (const Parameter& option : operation.options) {
    try {
      if (const auto found = given.find(option.name); found != given.end()) {
        all.emplace(option.name, normalised(option, found->second));
      } else if (option.kind == Kind::flag) {
        all.emplace(option.name, false);
      } else if (!option.default_text.empty()) {
        all.emplace(option.name, normalised(option, option.default_text));
      }
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(Message() << Mention{option.name} << cat(": ", error.what()));
    }
  }
  return all;
}

bool has_units(const Operation& operation, const Settings& settings) {
  return std::ranges::any_of(settings, [&](const auto& each) {
    const Parameter* parameter = operation.find(each.first);
    return parameter != nullptr && has_unit(*parameter, each.second);
  });
}

Settings in_pixels(const Operation& operation, Settings settings, const Spacing& spacing,
                   const Shape& shape) {
  for (auto& [name, value] : settings) {
    if (const Parameter* parameter = operation.find(name);
        parameter != nullptr && has_unit(*parameter, value))
      value = normalised(*parameter, in_pixels(*parameter, std::get<std::string>(value), spacing, shape));
  }
  return settings;
}

std::vector<std::vector<double>> sigmas_in(const Setting& value) {
  std::vector<Numbers> lists;
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    for (const double number : *numbers) lists.push_back(checked_sigmas({number}));
  } else {
    for (const std::string_view part : split(std::get<std::string>(value), ','))
      lists.push_back(checked_sigmas(numbers_in(lower_case(part), 'x')));
  }
  return lists;
}

Step::Step(const Descriptor& what, const Settings& given)
    : descriptor(&what), names_alpha(given.contains("alpha")) {
  Settings all = normalised(what.operation, given);
  if (what.check != nullptr && !has_units(what.operation, all)) what.check(all);
  if (what.names_read != nullptr) {
    std::vector<Operand> named;
    std::ranges::transform(what.names_read(all), std::back_inserter(named), Operand::named);
    all.emplace("named", std::move(named));
  }
  const auto set_aside = [&](Operand& image) {
    if (!image.name().empty()) return;
    const Metadata* metadata = image.metadata();
    meanings.push_back(Meaning::of(image.shape().type, metadata));
    if (metadata != nullptr && marks_missing(*metadata, image.shape().type)) {
      image = Access::with_missing_marked(image);
      has_missing = true;
    }
    images.push_back(std::exchange(image, Operand::placeholder(image.shape())));
  };
  for (auto& [name, value] : all) {
    if (auto* image = std::get_if<Operand>(&value)) set_aside(*image);
    if (auto* several = std::get_if<std::vector<Operand>>(&value)) std::ranges::for_each(*several, set_aside);
  }
  settings = std::make_shared<Settings>(std::move(all));
}

}  // namespace detail

const Parameter* Operation::find(std::string_view parameter) const {
  if (argument && argument->name == parameter) return &*argument;
  const auto found = std::ranges::find(options, parameter, &Parameter::name);
  return found != options.end() ? &*found : nullptr;
}

}  // namespace clfilter
