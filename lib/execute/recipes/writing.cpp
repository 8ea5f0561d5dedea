// From a pipeline to the text of a recipe.

#include <clfilter/error.hpp>

#include "context/engine.hpp"
#include "execute/recipes/options.hpp"
#include "graph/descriptor.hpp"

namespace clfilter {
namespace detail {
namespace {

using Texts = std::vector<std::string>;

/// As one word of a recipe, and of a shell.
std::string as_word(const std::string& value) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!value.empty() && std::ranges::all_of(value, is_plain)) return value;
  std::string word = "'";
  for (const char c : value) word += c == '\'' ? std::string(R"('"'"')") : std::string(1, c);
  return word + "'";
}

/// Each function gives the values of one setting. Most have one.
class ValueWriter {
 public:
  explicit ValueWriter(const Step& step) : step_(step) {}

  Texts texts_of(const Parameter& parameter, const Setting& value) {
    kind_ = parameter.kind;
    return std::visit([this](const auto& held) { return this->of(held); }, value);
  }

 private:
  static Texts of(bool is_set) { return is_set ? Texts{""} : Texts{}; }
  static Texts of(const std::string& text) { return {text}; }
  static Texts of(std::int64_t count) { return {cat(count)}; }
  static Texts of(double number) { return {cat(number)}; }
  static Texts of(Window window) { return of(Footprint(window)); }
  static Texts of(Border::Mode mode) { return of(Border(mode)); }
  static Texts of(const Anchor& anchor) {
    return {cat(anchor.x, ",", anchor.y, anchor.z ? cat(",", *anchor.z) : "")};
  }

  Texts of(const std::vector<double>& numbers) const {
    const bool is_by_axis = kind_ == Parameter::Kind::sigma || kind_ == Parameter::Kind::size;
    std::string text;
    for (const double& number : numbers)
      text += cat(&number == numbers.data() ? ""
                  : is_by_axis              ? "x"
                                            : ",",
                  kind_ == Parameter::Kind::size && number == 0 ? "" : cat(number));
    if (kind_ == Parameter::Kind::size && numbers.size() == 3 && numbers[2] == 0) text.pop_back();
    return {kind_ == Parameter::Kind::size && numbers.size() == 1 ? text + "x" : text};
  }

  static Texts of(const Border& border) {
    constexpr std::array names{"clamp", "symmetric", "reflect101", "wrap", "zero", "valid", "keep", "ignore"};
    return {border.value() != 0 ? cat("constant:", border.value()) : names.at(border.mode())};
  }

  static Texts of(const Rect& area) {
    if (area.depth == 0 && area.z != 0) return {"<a region from a slice on, without a depth>"};
    return {area.depth == 0
                ? cat(area.x, ",", area.y, ",", area.width, ",", area.height)
                : cat(area.x, ",", area.y, ",", area.z, ",", area.width, ",", area.height, ",", area.depth)};
  }

  static Texts of(const Kernel& kernel) {
    if (!kernel.preset().empty()) return {kernel.preset()};
    if (&kernel.for_volumes() != &kernel)
      return {"<weights that follow the image's axes, and are no preset>"};
    return {std::string(trim(to_string(kernel)))};
  }

  static Texts of(const Footprint& footprint) {
    const std::string text = footprint.text();
    return {text.empty() ? "<a footprint that follows the image's axes, with an anchor of its own>" : text};
  }

  /// A step has set its own images aside, in the order of their parameters' names.
  Texts of(const Operand& image) const {
    if (!image.name().empty()) return {cat("@", image.name())};
    std::size_t index = 0;
    for (const auto& [name, value] : *step_.settings) {
      for (const Operand& other : operands_in(value)) {
        if (&other == &image && !step_.images[index].file().empty())
          return {step_.images[index].file().string()};
        index += other.name().empty() ? 1 : 0;
      }
    }
    return {"<an image in memory>"};
  }

  Texts of(const std::vector<Operand>& images) const {
    Texts texts;
    for (const Operand& image : images) texts.push_back(of(image)[0]);
    return texts;
  }

  static Texts of(const UserFilter& filter) {
    std::error_code absent;
    const bool is_in_file = std::filesystem::is_regular_file(as_path(filter.name()), absent) &&
                            read_filter(as_path(filter.name())) == filter;
    return {is_in_file ? filter.name() : "<a filter in memory>"};
  }

  static Texts of(const NamedNumbers& numbers) {
    Texts texts;
    for (const auto& [name, value] : numbers) texts.push_back(cat(name, "=", value));
    return texts;
  }

  const Step& step_;
  Parameter::Kind kind_{};
};

/// Those of its options that are not at their defaults, each with a space before it.
std::string options_of_step(const Step& step) {
  const Operation& operation = step.descriptor->operation;
  ValueWriter writer(step);
  std::string text;
  for (const Parameter& option : operation.options) {
    if (!step.settings->contains(option.name)) continue;
    const Texts values = writer.texts_of(option, step.settings->at(option.name));
    // In Python, naming what to do with alpha says that there is alpha.
    if (values == Texts{option.default_text} && !option.default_text.empty() &&
        !(option.name == "alpha" && step.names_alpha))
      continue;
    for (const std::string& value : values)
      text += cat(" ", option_for(option.name),
                  option.kind == Parameter::Kind::flag ? "" : cat(" ", as_word(value)));
  }
  return text;
}

/// `is_implied` says that a second image has missing samples, which needs no option.
std::string line_of(const Step& step, bool is_implied) {
  using Role = Descriptor::Role;
  const Operation& operation = step.descriptor->operation;
  const auto value_of = [&](const Parameter& parameter) {
    return ValueWriter(step).texts_of(parameter, step.settings->at(parameter.name))[0];
  };
  const std::string argument = operation.argument ? value_of(*operation.argument) : "";
  switch (step.descriptor->role) {
    case Role::names:
      return cat("--as ", as_word(argument));
    case Role::takes:
      return cat("--from ", as_word(cat("@", argument)));
    case Role::loads:
      return cat("--load ",
                 as_word(step.images[0].file().empty() ? cat("<", argument, ", an image in memory>")
                                                       : cat(argument, "=", value_of(operation.options[0]))));
    case Role::decodes:
      return "--linear";
    case Role::sets_spacing:
      return cat("--spacing ", as_word(argument));
    case Role::marks_missing:
      if (step.settings->contains("mask")) return "--nodata '<a mask in memory>'";
      return std::string(trim(
          cat(step.settings->contains("nodata") || is_implied ? "" : "--nodata nan", options_of_step(step))));
    case Role::goes_back:
    case Role::filters:
      break;
  }
  return cat(operation.option, operation.argument ? cat(" ", as_word(argument)) : "", options_of_step(step));
}

}  // namespace
}  // namespace detail

std::string to_string(const Pipeline& pipeline) {
  using namespace detail;
  const Steps& steps = Access::steps(pipeline);
  const bool is_implied = std::ranges::any_of(steps, [](const auto& step) { return step->has_missing; });
  std::string text = cat("# ", recipe_mark, " ", recipe_version, "\n");
  for (const auto& step : steps) {
    if (const std::string line = line_of(*step, is_implied); !line.empty()) text += line + "\n";
  }
  return text;
}

}  // namespace clfilter
