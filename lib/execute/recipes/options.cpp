// From options to steps.

#include "execute/recipes/options.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "platform/text.hpp"

namespace clfilter {
namespace detail {
namespace {

/// The options that stand for none of operations().
struct OwnOption {
  std::string_view name;
  const char* operation;
  const char* parameter;  ///< Null if it sets none.
  bool takes_value;
  bool holds_for_all;  ///< It is about the whole pipeline, and may stand anywhere.
};

constexpr std::array own_options{OwnOption{"--as", "keep_as", "name", true, false},
                                 OwnOption{"--from", "take", "name", true, false},
                                 OwnOption{"--load", "load", "name", true, true},
                                 OwnOption{"--linear", "linear", nullptr, false, true},
                                 OwnOption{"--spacing", "spacing", "sizes", true, true},
                                 OwnOption{"--nodata", "nodata", "nodata", true, true},
                                 OwnOption{"--out-nodata", "nodata", "out_nodata", true, true},
                                 OwnOption{"--fill", "nodata", "fill", false, true}};

const OwnOption* own_option(std::string_view name) {
  const auto found = std::ranges::find(own_options, name, &OwnOption::name);
  return found != own_options.end() ? &*found : nullptr;
}

const Operation* operation_for(std::string_view option) {
  const auto found = std::ranges::find(operations(), option, &Operation::option);
  return found != operations().end() ? *found : nullptr;
}

const Parameter* parameter_for(const Operation* operation, std::string_view option) {
  if (operation == nullptr) return nullptr;
  const auto found = std::ranges::find(operation->options, option,
                                       [](const Parameter& each) { return option_for(each.name); });
  return found != operation->options.end() ? &*found : nullptr;
}

std::string steps_that_take(std::string_view option) {
  std::vector<std::string> names;
  for (const Operation* operation : operations()) {
    if (parameter_for(operation, option) != nullptr) names.push_back(operation->option);
  }
  return one_of(names);
}

/// For a message, after the step's name.
std::string options_of_step(std::string_view step) {
  const Operation* operation = operation_for(step);
  if (operation == nullptr || operation->options.empty()) return "";
  std::vector<std::string> names;
  for (const Parameter& option : operation->options) names.push_back(option_for(option.name));
  return cat(" (it takes ", one_of(names), ")");
}

std::string origin_of(const StepOption& option) {
  return cat(option.origin, option.origin.empty() ? "" : ": ", option.name);
}

/// Calls `action`, and puts the origin before what is wrong with a value.
template <class Action>
void naming_origin(const std::string& origin, Action&& action) {
  try {
    action();
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(error.message().after(cat(origin, error.what()[0] == '-' ? " " : ": ")));
  }
}

class StepReader {
 public:
  explicit StepReader(const StepReading& reading) : reading_(reading) {}

  void take(const StepOption& option) {
    if (option.value.starts_with('<') && option.value.ends_with('>'))
      throw InvalidArgument(cat(in_quotes(option.value),
                                " stands for what a recipe cannot hold; save it as a file, and name that"));
    if (const OwnOption* own = own_option(option.name)) return take_own(*own, option);
    if (const Operation* operation = operation_for(option.name)) {
      operation_ = operation;
      open_ = steps.size();
      steps.push_back({operation->name, {}, origin_of(option)});
      if (operation->argument) set(*operation->argument, option.value);
    } else {
      set(*parameter_for(operation_, option.name), option.value);
    }
  }

  std::vector<NamedStep> steps;

 private:
  void take_own(const OwnOption& own, const StepOption& option) {
    NamedStep step{own.operation, {}, origin_of(option)};
    std::string value = option.value;
    if (own.name == "--load") {
      const std::size_t start = option.start_of_file();
      if (start == 0) throw InvalidArgument(cat(in_quotes(value), " is not NAME=FILE"));
      step.settings.emplace("image", image_in(value.substr(start)));
      value.resize(start - 1);
    }
    if (own.name == "--nodata" && value == "none")
      throw InvalidArgument("'none' is about a file and not about steps; give it where the file is read");
    if (own.name == "--as" || own.name == "--load")
      names_.push_back(cat(value.starts_with('@') ? "" : "@", value));
    if (step.operation == "nodata") step.settings = marking_;
    if (own.parameter != nullptr)
      step.settings.insert_or_assign(own.parameter, own.takes_value ? Setting(value) : Setting(true));
    if (step.operation == "nodata") marking_ = step.settings;
    // So that a file may also be loaded after the step that reads it.
    const bool goes_before = own.name == "--load" && std::ranges::count(names_, names_.back()) == 1;
    steps.insert(goes_before ? steps.begin() : steps.end(), std::move(step));
    open_ += goes_before ? 1 : 0;
  }

  Operand image_in(const std::string& file) const {
    return Operand::of_file(as_path(file), reading_.options, reading_.ignores_nodata);
  }

  /// A name that no result has may be a file's.
  Operand operand_in(const std::string& text) const {
    std::error_code absent;
    const bool is_result = text.starts_with('@') && (std::ranges::count(names_, text) != 0 ||
                                                     !std::filesystem::exists(as_path(text), absent));
    return is_result ? Operand::named(text.substr(1)) : image_in(text);
  }

  void set(const Parameter& parameter, const std::string& text) {
    using Kind = Parameter::Kind;
    Settings& settings = steps[open_].settings;
    const bool is_first = !settings.contains(parameter.name);
    Setting& value = settings[parameter.name];
    if (parameter.kind == Kind::flag) {
      value = true;
    } else if (parameter.kind == Kind::image ||
               (parameter.kind == Kind::image_or_number && !to_number<double>(text))) {
      value = operand_in(text);
    } else if (parameter.kind == Kind::images) {
      if (is_first) value = std::vector<Operand>();
      std::get<std::vector<Operand>>(value).push_back(operand_in(text));
    } else {
      value = parameter.kind == Kind::assignments && !is_first ? cat(std::get<std::string>(value), ",", text)
                                                               : text;
    }
  }

  const StepReading& reading_;
  std::vector<std::string> names_{"@in"};
  Settings marking_;
  const Operation* operation_ = nullptr;
  std::size_t open_ = 0;  ///< The step that options belong to.
};

}  // namespace

std::optional<OptionForm> form_of_option(std::string_view name) {
  if (const OwnOption* own = own_option(name)) return OptionForm{own->takes_value, name == "--load"};
  const Parameter* parameter = nullptr;
  for (const Operation* operation : operations()) {
    if (operation->option == name && !operation->argument) return OptionForm{false};
    if (parameter == nullptr)
      parameter = operation->option == name ? &*operation->argument : parameter_for(operation, name);
  }
  if (parameter == nullptr) return std::nullopt;
  return OptionForm{parameter->kind != Parameter::Kind::flag, parameter->may_name_file()};
}

std::vector<StepOption> with_defaults_given(std::span<const StepOption> options) {
  std::vector<StepOption> defaults;
  std::vector<StepOption> all;
  const StepOption* step = nullptr;
  for (const StepOption& option : options) {
    const OwnOption* own = own_option(option.name);
    const Operation* operation = operation_for(option.name);
    if (!form_of_option(option.name))
      throw InvalidArgument(cat(origin_of(option), " is no step, and no option of one"));
    if (own == nullptr && operation == nullptr && step != nullptr &&
        parameter_for(operation_for(step->name), option.name) == nullptr)
      throw InvalidArgument(cat(origin_of(option), " follows ", step->name, ", which does not take it",
                                options_of_step(step->name), "; put it after ",
                                steps_that_take(option.name)));
    (own == nullptr && operation == nullptr && step == nullptr ? defaults : all).push_back(option);
    if (operation != nullptr || (own != nullptr && !own->holds_for_all)) step = &option;
    std::ranges::copy_if(defaults, std::back_inserter(all), [&](const StepOption& each) {
      return parameter_for(operation, each.name) != nullptr;
    });
  }
  for (const StepOption& option : defaults) {
    if (std::ranges::count(all, option.name, &StepOption::name) == 0)
      throw InvalidArgument(cat(option.origin, option.origin.empty() ? "" : ": ", "no step takes ",
                                option.name, "; it goes with ", steps_that_take(option.name)));
  }
  return all;
}

}  // namespace detail

bool is_step_option(std::string_view name) { return detail::form_of_option(name).has_value(); }

std::vector<NamedStep> steps_of(std::span<const StepOption> options, const StepReading& reading) {
  detail::StepReader reader(reading);
  for (const StepOption& option : detail::with_defaults_given(options))
    detail::naming_origin(detail::origin_of(option), [&] { reader.take(option); });
  return std::move(reader.steps);
}

Pipeline pipeline_of(std::span<const NamedStep> steps) {
  Pipeline pipeline;
  for (const NamedStep& step : steps)
    detail::naming_origin(step.origin, [&] { pipeline.apply(step.operation, step.settings); });
  return pipeline;
}

Pipeline Pipeline::from_recipe(std::string_view text) { return pipeline_of(steps_of(parse_recipe(text))); }

}  // namespace clfilter
