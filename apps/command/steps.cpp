#include "command/steps.hpp"

#include "command/terminal.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

/// What is wrong with a step is wrong usage.
template <class Action>
auto as_usage(Action&& action) {
  try {
    return action();
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

/// Where the name of a file starts in the option's value. Nothing if it cannot have one.
std::optional<std::size_t> start_of_file(const Given& given) {
  static const std::vector<Option> options = filter_syntax().options;
  const auto option = std::ranges::find(options, given.name, &Option::name);
  if (option == options.end() || !option->takes_file) return std::nullopt;
  return StepOption{given.name, given.value}.start_of_file();
}

}  // namespace

StepReading reading_of(const Arguments& arguments) {
  return {{warn, arguments.text("--axes"),
           arguments.get("--palette", parse_palette_use).value_or(PaletteUse::automatic),
           arguments.get("--series", read_number<std::size_t>),
           !arguments.files.empty() && files_read(arguments).size() > 1},
          arguments.text("--nodata") == "none"};
}

std::string path_of_input(const std::string& name) { return name == "-" ? standard_input_path : name; }

void add_recipes(Arguments& arguments) {
  std::vector<Given> all;
  for (const Given& given : arguments.options) {
    all.push_back(given);
    if (given.name != "--recipe") continue;
    for (const auto& [name, value, origin] :
         as_usage([&] { return read_recipe(as_path(path_of_input(given.value))); }))
      all.push_back({name, value, value.empty(), origin});
  }
  arguments.options = std::move(all);
}

bool has_steps(const Arguments& arguments) {
  return std::ranges::any_of(arguments.options, [](const Given& given) {
    return std::ranges::count(operations(), given.name, &Operation::option) != 0;
  });
}

std::vector<NamedStep> named_steps(const Arguments& arguments) {
  std::vector<StepOption> options;
  for (const Given& given : arguments.options) {
    if (!is_step_option(given.name) || given.name == "--nodata" || given.name == "--out-nodata" ||
        given.name == "--fill")
      continue;
    const std::size_t start = start_of_file(given).value_or(given.value.size());
    options.push_back(
        {given.name, given.value.substr(0, start) + path_of_input(given.value.substr(start)), given.origin});
  }
  return as_usage([&] { return steps_of(options, reading_of(arguments)); });
}

Pipeline read_steps(const Arguments& arguments) {
  return as_usage([&] { return pipeline_of(named_steps(arguments)); });
}

Image read_input(const std::string& name, const StepReading& reading) {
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
  const std::size_t inputs = is_batch(arguments) ? arguments.files.size() : 1;
  std::ranges::transform(std::span(arguments.files).first(inputs), std::back_inserter(paths), path_of_input);
  for (const Given& given : arguments.options) {
    if (const auto start = start_of_file(given)) paths.push_back(path_of_input(given.value.substr(*start)));
  }
  return paths;
}

}  // namespace clfilter::apps
