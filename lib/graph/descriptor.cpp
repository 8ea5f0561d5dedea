// Reads and checks settings against their parameters, for every front end.

#include "graph/descriptor.hpp"

#include <utility>

#include <clfilter/error.hpp>
#include <clfilter/files.hpp>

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

Setting from_text(const Parameter& parameter, const std::string& text) {
  switch (parameter.kind) {
    case Kind::count:
      return number_in<std::int64_t>(text);
    case Kind::number:
      return number_in<double>(text);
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
      return text;
    default:
      Numbers numbers;
      for (const std::string_view part : split(text, ',')) numbers.push_back(number_in<double>(part));
      return numbers;
  }
}

Setting from_numbers(const Parameter& parameter, const Numbers& numbers) {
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

bool has_kind(const Setting& value, Kind kind) {
  switch (kind) {
    case Kind::flag:
      return std::holds_alternative<bool>(value);
    case Kind::count:
      return std::holds_alternative<std::int64_t>(value);
    case Kind::number:
      return std::holds_alternative<double>(value);
    case Kind::pair:
      return std::holds_alternative<Numbers>(value);
    case Kind::choice:
      return std::holds_alternative<std::string>(value);
    case Kind::border:
      return std::holds_alternative<Border>(value);
    case Kind::weights:
      return std::holds_alternative<Kernel>(value);
    case Kind::footprint:
      return std::holds_alternative<Footprint>(value);
    case Kind::anchor:
      return std::holds_alternative<Anchor>(value);
    case Kind::region:
      return std::holds_alternative<Rect>(value);
    case Kind::image:
      break;
  }
  return std::holds_alternative<Operand>(value);
}

const char* name_of_kind(Kind kind) {
  static const std::map<Kind, const char*> names{
      {Kind::flag, "true or false"}, {Kind::count, "a whole number"},
      {Kind::number, "a number"},    {Kind::pair, "two numbers"},
      {Kind::choice, "a word"},      {Kind::border, "a Border"},
      {Kind::weights, "a Kernel"},   {Kind::footprint, "a size or a Footprint"},
      {Kind::anchor, "an Anchor"},   {Kind::region, "a Rect"},
      {Kind::image, "an Operand"}};
  return names.at(kind);
}

void require_in_range(const Parameter::Range& range, double value) {
  if (!std::isfinite(value)) throw InvalidArgument(cat("must be finite, not ", value));
  if ((range.excludes_lowest ? value > range.lowest : value >= range.lowest) && value <= range.highest)
    return;
  const std::string wanted = std::isfinite(range.highest) ? cat("in ", range.excludes_lowest ? "(" : "[",
                                                                range.lowest, ", ", range.highest, "]")
                             : range.excludes_lowest      ? cat("above ", range.lowest)
                                                          : cat(range.lowest, " or more");
  throw InvalidArgument(cat("must be ", wanted, ", not ", value));
}

Setting normalised(const Parameter& parameter, Setting value) {
  if (const auto* text = std::get_if<std::string>(&value)) value = from_text(parameter, *text);
  if (const auto* side = std::get_if<std::int64_t>(&value);
      side != nullptr && parameter.kind == Kind::footprint)
    value = Window(std::get<Window>(from_numbers(parameter, Numbers(2, static_cast<double>(*side)))).width);
  if (const auto* mode = std::get_if<Border::Mode>(&value)) value = Border(*mode);
  if (const auto* numbers = std::get_if<Numbers>(&value)) value = from_numbers(parameter, *numbers);
  if (const auto* whole = std::get_if<std::int64_t>(&value);
      whole != nullptr && parameter.kind == Kind::number)
    value = static_cast<double>(*whole);
  if (const auto* window = std::get_if<Window>(&value)) value = Footprint(*window);
  if (const auto* kernel = std::get_if<Kernel>(&value);
      kernel != nullptr && parameter.kind == Kind::footprint)
    value = Footprint(*kernel);
  if (!has_kind(value, parameter.kind))
    throw InvalidArgument(cat("the value is of the wrong kind for ", parameter.name, ", which takes ",
                              name_of_kind(parameter.kind)));

  if (const auto* count = std::get_if<std::int64_t>(&value); count != nullptr && *count < 0)
    throw InvalidArgument(cat("there are 0 or more ", parameter.name, ", not ", *count));
  if (const auto* number = std::get_if<double>(&value)) require_in_range(parameter.range, *number);
  if (const auto* word = std::get_if<std::string>(&value);
      word != nullptr && std::ranges::count(parameter.choices, *word) == 0)
    throw InvalidArgument(
        cat("unknown ", parameter.name, " ", in_quotes(*word), "; use ", one_of(parameter.choices)));
  return value;
}

}  // namespace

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

Step::Step(const Descriptor& what, const Settings& given) : descriptor(&what) {
  Settings all = normalised(what.operation, given);
  if (what.check != nullptr) what.check(all);
  for (auto& [name, value] : all) {
    if (auto* image = std::get_if<Operand>(&value))
      images.push_back(std::exchange(*image, Operand::placeholder(image->shape())));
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
