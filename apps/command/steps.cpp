#include "command/steps.hpp"

#include "command/terminal.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

const Operation* operation_for(std::string_view option) {
  const auto found = std::ranges::find(operations(), option, &Operation::option);
  return found != operations().end() ? *found : nullptr;
}

const Parameter* parameter_for(const Operation& operation, std::string_view option) {
  const auto found = std::ranges::find(operation.options, option,
                                       [](const Parameter& each) { return option_for(each.name); });
  return found != operation.options.end() ? &*found : nullptr;
}

/// Empty for an option of the whole run.
std::string steps_that_take(std::string_view option) {
  std::vector<std::string> names;
  for (const Operation* operation : operations()) {
    if (parameter_for(*operation, option) != nullptr) names.push_back(operation->option);
  }
  return listed(names);
}

struct GivenStep {
  const Operation* operation;
  std::string argument;
  std::vector<Given> options;  ///< The defaults for all steps come first.
};

std::vector<GivenStep> group_by_step(const Arguments& arguments) {
  std::vector<Given> defaults;
  std::vector<GivenStep> steps;
  for (const Given& given : arguments.options) {
    if (const Operation* operation = operation_for(given.name)) {
      steps.push_back({operation, given.value, defaults});
    } else if (const std::string owners = steps_that_take(given.name); !owners.empty()) {
      if (!steps.empty() && parameter_for(*steps.back().operation, given.name) == nullptr) {
        throw UsageError(words(given.name, " follows ", steps.back().operation->option,
                               ", which does not take it; put it after ", owners));
      }
      (steps.empty() ? defaults : steps.back().options).push_back(given);
    }
  }
  for (const Given& given : defaults) {
    const auto takes_it = [&](const GivenStep& step) {
      return parameter_for(*step.operation, given.name) != nullptr;
    };
    if (std::ranges::none_of(steps, takes_it))
      throw UsageError(words("no step takes ", given.name, "; it goes with ", steps_that_take(given.name)));
  }
  return steps;
}

Settings settings_of(const GivenStep& step, const std::string& axes) {
  Settings settings;
  const auto set = [&](const Parameter& parameter, const std::string& text) {
    Setting& value = settings[parameter.name];
    value = text;
    if (parameter.kind == Parameter::Kind::flag) value = true;
    if (parameter.kind == Parameter::Kind::image) value = read_input(text, axes);
  };
  if (const auto& argument = step.operation->argument) set(*argument, step.argument);
  for (const Given& given : step.options) {
    if (const Parameter* parameter = parameter_for(*step.operation, given.name)) set(*parameter, given.value);
  }
  return settings;
}

std::string path_of_input(const std::string& name) { return name == "-" ? standard_input_path : name; }

}  // namespace

bool has_steps(const Arguments& arguments) {
  return std::ranges::any_of(arguments.options,
                             [](const Given& given) { return operation_for(given.name) != nullptr; });
}

Pipeline read_steps(const Arguments& arguments) {
  Pipeline pipeline;
  for (const GivenStep& step : group_by_step(arguments)) {
    try {
      pipeline.apply(step.operation->name, settings_of(step, arguments.text("--axes")));
    } catch (const InvalidArgument& error) {
      throw UsageError(words(step.operation->option, error.what()[0] == '-' ? " " : ": ", error.what()));
    }
  }
  return pipeline;
}

Image read_input(const std::string& name, const std::string& axes) {
  return read_image(path_of_input(name), {.warn = warn, .axes = axes});
}

std::vector<std::string> files_read(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.files;
  for (const Option& option : filter_syntax().options) {
    if (option.takes_file)
      std::ranges::transform(arguments.all(option.name), std::back_inserter(paths), path_of_input);
  }
  return paths;
}

}  // namespace clfilter::apps
