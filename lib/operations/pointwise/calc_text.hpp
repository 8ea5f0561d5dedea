// Reads the text of `calc`. docs/operations.md has its grammar.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "graph/expression.hpp"

namespace clfilter::detail {

/// Gives the samples of `x`, for an empty name, or of an `@name`. The channel may be own_channel.
using ImageInText = std::function<Expression(const std::string& name, int channel)>;

/// An expression for each of the results between commas. It throws for a text that it cannot read.
std::vector<Expression> read_calc(std::string_view text, const ImageInText& image);

}  // namespace clfilter::detail
