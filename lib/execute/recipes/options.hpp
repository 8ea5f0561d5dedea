// What the reader of recipes shares with the reader of steps.
#pragma once

#include <clfilter/recipe.hpp>

namespace clfilter::detail {

/// It stands in a recipe's first comment.
constexpr int recipe_version = 1;
constexpr std::string_view recipe_mark = "clfilter recipe";

struct OptionForm {
  bool takes_value;
  bool may_name_file = false;  ///< One that is read.
};

/// Nothing unless is_step_option().
std::optional<OptionForm> form_of_option(std::string_view name);

/// The same options, with the defaults after each step that takes them and no longer before the first.
std::vector<StepOption> with_defaults_given(std::span<const StepOption> options);

}  // namespace clfilter::detail
