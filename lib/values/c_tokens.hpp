// Cuts C source into tokens. It expands no macros.
#pragma once

#include <string_view>
#include <vector>

namespace clfilter::detail {

struct CToken {
  enum class Kind { name, number, other };

  /// A floating-point literal without a suffix, which to C is a double.
  bool is_plain_fraction() const;

  Kind kind;
  std::string_view text;  ///< A part of the source. Any other token is one character, or a string.
  int line;
  /// Counts the preprocessor's lines from 1, and is 0 outside them.
  int directive;
};

/// Without the comments.
std::vector<CToken> c_tokens(std::string_view source);

}  // namespace clfilter::detail
