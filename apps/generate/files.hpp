// The files that are made from the operations' descriptors. Each function gives a file's whole text.
#pragma once

#include <clfilter/descriptors.hpp>

#include "common/table.hpp"

namespace clfilter::apps {

inline constexpr const char* generated_notice =
    "Made from the operations' descriptors by clfilter-generate. Do not edit.";

std::string python_steps();
std::string python_functions();
std::string dask_functions();

std::string man_page();
std::string bash_completion();
std::string steps_reference();

/// Python's name for a parameter.
inline std::string keyword_of(const Parameter& parameter) {
  return parameter.name == "lambda" || parameter.name == "with" ? parameter.name + "_" : parameter.name;
}

}  // namespace clfilter::apps
