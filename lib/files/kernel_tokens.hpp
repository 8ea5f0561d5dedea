// The one tokenizer behind every form of kernel text.
#pragma once

#include <clfilter/kernel.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfilter::detail {

/// A fault in kernel text. `line` is 0 where no one line has it.
struct TextFault {
  int line;
  std::string cause;
};

struct Token {
  enum class Kind { number, word, symbol };

  bool is(std::string_view symbols) const {
    return kind == Kind::symbol && symbols.find(text[0]) != std::string_view::npos;
  }
  bool is_number() const { return kind == Kind::number; }
  bool has_letter() const;

  Kind kind;
  int line;
  std::string_view
      text;  ///< A part of the tokenized text, so that neighbours can be told by their addresses.
  double value = 0;
};

using Tokens = std::span<const Token>;

/// Without its byte-order mark and comments, with LF for line ends and with ASCII for Unicode's minus and
/// spaces.
std::string plain_text(std::string_view text);
std::vector<Token> tokenize(std::string_view plain);

/// The tokens of the first line.
Tokens first_line(Tokens tokens);
inline bool touches(const Token& left, const Token& right) { return left.text.end() == right.text.begin(); }
[[noreturn]] void refuse(const Token& stray);

/// Takes a finite number or fraction from the front.
double take_weight(Tokens& tokens);

struct Row {
  int line;
  std::vector<double> values{};
};

/// Splits weights into rows at each of `row_ends`, where a newline stands for the end of a line.
std::vector<Row> take_rows(Tokens tokens, std::string_view row_ends);
/// Refuses ragged rows.
Kernel kernel_of(std::span<const Row> rows);

}  // namespace clfilter::detail
