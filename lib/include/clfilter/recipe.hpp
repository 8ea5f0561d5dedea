// Steps as the command writes them: on its line, or in a recipe. docs/recipes.md has the format.
#pragma once

#include <clfilter/pipeline.hpp>

namespace clfilter {

/// A step such as {"--median", "3"}, or an option of one.
struct StepOption {
  std::string name;
  std::string value{};   ///< Empty for one that takes none.
  std::string origin{};  ///< For messages, as in "clean.txt, line 3".

  /// Where the name of a file starts, in a value that has one. That of "--load" is NAME=FILE.
  std::size_t start_of_file() const { return name == "--load" ? value.find('=') + 1 : 0; }
};

/// How the files that steps name are read.
struct StepReading {
  ReadOptions options{};
  bool ignores_nodata = false;
};

/// For Pipeline::apply().
struct NamedStep {
  std::string operation;
  Settings settings;
  std::string origin{};  ///< For messages, with the step's option.
};

/// Whether the option is a step, an option of one, or one that holds for a whole pipeline, such as
/// "--linear".
bool is_step_option(std::string_view name);

/// An option after a step belongs to that step. Before the first, it is the default for all that take it.
/// Second images are read at once.
std::vector<NamedStep> steps_of(std::span<const StepOption> options, const StepReading& reading = {});
Pipeline pipeline_of(std::span<const NamedStep> steps);

/// The options of a recipe, with its defaults given to each step.
std::vector<StepOption> parse_recipe(std::string_view text);
/// Likewise. A file that it names may lie beside it.
std::vector<StepOption> read_recipe(const std::filesystem::path& path);

/// A recipe. What text cannot hold, such as a second image in memory, stands in angle brackets, and is an
/// error when the recipe is read.
std::string to_string(const Pipeline& pipeline);

}  // namespace clfilter
