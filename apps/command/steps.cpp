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
  const Operation* operation;  ///< Null for --as and --from.
  Given given;
  std::vector<Given> options;  ///< The defaults for all steps come first.
};

std::vector<GivenStep> group_by_step(const Arguments& arguments) {
  std::vector<Given> defaults;
  std::vector<GivenStep> steps;
  const auto takes = [](const GivenStep& step, const Given& given) {
    return step.operation != nullptr && parameter_for(*step.operation, given.name) != nullptr;
  };
  for (const Given& given : arguments.options) {
    if (const Operation* operation = operation_for(given.name);
        operation != nullptr || given.name == "--as" || given.name == "--from") {
      steps.push_back({operation, given, defaults});
    } else if (const std::string owners = steps_that_take(given.name); !owners.empty()) {
      if (!steps.empty() && !takes(steps.back(), given))
        throw UsageError(words(given.name, " follows ", steps.back().given.name,
                               ", which does not take it; put it after ", owners));
      (steps.empty() ? defaults : steps.back().options).push_back(given);
    }
  }
  for (const Given& given : defaults) {
    if (std::ranges::none_of(steps, [&](const GivenStep& step) { return takes(step, given); }))
      throw UsageError(words("no step takes ", given.name, "; it goes with ", steps_that_take(given.name)));
  }
  return steps;
}

bool is_number(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  return !text.empty() && std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), end, number).ptr == end;
}

/// A name that no result has may be a file's.
Operand operand_in(const std::string& text, const Reading& reading, std::span<const std::string> named) {
  std::error_code absent;
  const bool is_result = text.starts_with('@') && (text == "@in" || std::ranges::count(named, text) != 0 ||
                                                   !std::filesystem::exists(as_path(text), absent));
  return is_result ? Operand::named(text.substr(1)) : Operand(read_input(text, reading));
}

}  // namespace

Reading::Reading(const Arguments& arguments)
    : options{warn, arguments.text("--axes"),
              arguments.get("--palette", parse_palette_use).value_or(PaletteUse::automatic),
              arguments.get("--series", read_number<std::size_t>),
              !arguments.files.empty() && files_read(arguments).size() > 1},
      ignores_nodata(arguments.text("--nodata") == "none") {}

std::string path_of_input(const std::string& name) { return name == "-" ? standard_input_path : name; }

Settings settings_of(const Operation& operation, const std::string& argument, std::span<const Given> options,
                     const Reading& reading, std::span<const std::string> named) {
  Settings settings;
  const auto set = [&](const Parameter& parameter, const std::string& text) {
    using enum Parameter::Kind;
    const bool is_first = !settings.contains(parameter.name);
    Setting& value = settings[parameter.name];
    if (parameter.kind == flag) {
      value = true;
    } else if (parameter.kind == image || (parameter.kind == image_or_number && !is_number(text))) {
      value = operand_in(text, reading, named);
    } else if (parameter.kind == images) {
      if (is_first) value = std::vector<Operand>();
      std::get<std::vector<Operand>>(value).push_back(operand_in(text, reading, named));
    } else {
      value =
          parameter.kind == assignments && !is_first ? words(std::get<std::string>(value), ",", text) : text;
    }
  };
  if (std::error_code absent;
      operation.name == "add" && is_number(argument) && !std::filesystem::exists(as_path(argument), absent))
    throw InvalidArgument(words("it takes an image; to add a number, use --calc 'x + ", argument, "'"));
  if (operation.argument) set(*operation.argument, argument);
  for (const Given& given : options) {
    if (const Parameter* parameter = parameter_for(operation, given.name)) set(*parameter, given.value);
  }
  return settings;
}

bool has_steps(const Arguments& arguments) {
  return std::ranges::any_of(arguments.options,
                             [](const Given& given) { return operation_for(given.name) != nullptr; });
}

Pipeline read_steps(const Arguments& arguments) {
  const Reading reading(arguments);
  Pipeline pipeline;
  std::vector<std::string> named;
  for (const auto& [operation, given, options] : group_by_step(arguments)) {
    try {
      if (operation != nullptr)
        pipeline.apply(operation->name, settings_of(*operation, given.value, options, reading, named));
      if (given.name == "--from") pipeline.take(given.value);
      if (given.name != "--as") continue;
      pipeline.keep_as(given.value);
      named.push_back(words(given.value.starts_with('@') ? "" : "@", given.value));
    } catch (const InvalidArgument& error) {
      throw UsageError(words(given.name, error.what()[0] == '-' ? " " : ": ", error.what()));
    }
  }
  return pipeline;
}

Image read_input(const std::string& name, const Reading& reading) {
  Image image = read_image(as_path(path_of_input(name)), reading.options);
  if (reading.ignores_nodata) clear_missing(image.metadata());
  return image;
}

void require_folder_of(const std::filesystem::path& out) {
  if (std::error_code error;
      out.has_parent_path() && !std::filesystem::is_directory(out.parent_path(), error)) {
    throw FileError(words(out.string(), ": cannot write: there is no folder ", out.parent_path().string(),
                          "; make it first"));
  }
}

std::vector<std::string> files_read(const Arguments& arguments) {
  std::vector<std::string> paths;
  const std::size_t inputs = arguments.has("--out-dir") ? arguments.files.size() : 1;
  std::ranges::transform(std::span(arguments.files).first(inputs), std::back_inserter(paths), path_of_input);
  for (const Option& option : filter_syntax().options) {
    if (option.takes_file)
      std::ranges::transform(arguments.all(option.name), std::back_inserter(paths), path_of_input);
  }
  return paths;
}

}  // namespace clfilter::apps
