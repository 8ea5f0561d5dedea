#include "files/kernel_tokens.hpp"

#include <algorithm>
#include <cmath>

#include "files/kernel_cells.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr std::string_view token_symbols = ",;[]{}()/*=:";
constexpr std::size_t most_weights = std::size_t{1025} * 1025;

std::optional<double> number_of(std::string_view word) {
  if (const auto value = to_number<double>(word)) return value;
  const bool suffixed = word.ends_with('f') || word.ends_with('F');
  return suffixed ? to_number<double>(word.substr(0, word.size() - 1)) : std::nullopt;
}

/// The length of the comment that `text` starts with.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  const bool to_line_end = text[0] == '#' || text[0] == '%' || text.starts_with("//");
  return to_line_end ? std::min(text.find_first_of("\r\n"), text.size()) : 0;
}

bool is_symbol(char c) { return token_symbols.find(c) != std::string_view::npos; }
bool is_space(char c) { return c == '"' || is_blank(c); }

bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

/// The length of the word that `text` starts with. A slash goes on with a word such as n/a.
std::size_t word_length(std::string_view text) {
  const auto is_inner_slash = [&](std::size_t at) {
    return text[at] == '/' && is_letter(text[0]) && at + 1 < text.size() && is_letter(text[at + 1]);
  };
  std::size_t length = 1;
  while (length < text.size() && !is_space(text[length]) &&
         (!is_symbol(text[length]) || is_inner_slash(length)))
    ++length;
  return length;
}

/// Blanks the lines that open and close a block of code in Markdown, and the ticks around code within a line.
void remove_fences(std::string& plain) {
  int fences = 0;
  int number = 0;
  for (const std::string_view line : split(plain, '\n')) {
    ++number;
    const bool is_fence = (line.starts_with("```") || line.starts_with("~~~")) &&
                          line.find_first_of(" ,;", line.find_first_not_of("`~ ")) == std::string_view::npos;
    if (!is_fence) continue;
    if (++fences > 2)
      throw TextFault{number, "a second block of code starts here; keep the one with the weights"};
    std::fill_n(plain.begin() + (line.data() - plain.data()), line.size(), ' ');
  }
  std::ranges::replace(plain, '`', ' ');
}

/// Calls `take(text, line)` for each symbol and each word.
template <class Take>
void for_each_token(std::string_view plain, Take&& take) {
  for (int line = 1; !plain.empty();) {
    std::size_t length = 1;
    if (plain[0] == '\n') ++line;
    if (!is_space(plain[0])) {
      if (!is_symbol(plain[0])) length = word_length(plain);
      take(plain.substr(0, length), line);
    }
    plain.remove_prefix(length);
  }
}

}  // namespace

bool Token::has_letter() const {
  return kind == Kind::word && std::ranges::any_of(text, [](char c) {
           return static_cast<unsigned char>(c) >= 128 || is_letter(c);
         });
}

std::string plain_text(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.find('\0') != std::string_view::npos) {
    throw TextFault{0, "the file is UTF-16 or binary; save text as UTF-8, and convert a picture to .npy"};
  }
  constexpr std::array<std::pair<std::string_view, char>, 10> spellings{{{"\r\n", '\n'},
                                                                         {"\r", '\n'},
                                                                         {"\uFEFF", ' '},
                                                                         {"\u2212", '-'},
                                                                         {"\u2013", '-'},
                                                                         {"\u00A0", ' '},
                                                                         {"\u2009", ' '},
                                                                         {"\u202F", ' '},
                                                                         {"\u00D7", 'x'},
                                                                         {"\x1A", ' '}}};
  std::string plain;
  const auto is_special = [](char c) {
    return c != '\n' && (c < ' ' || c > '~' || c == '#' || c == '%' || c == '/');
  };
  while (!text.empty()) {
    const auto ordinary = static_cast<std::size_t>(std::ranges::find_if(text, is_special) - text.begin());
    plain += text.substr(0, ordinary);
    text.remove_prefix(ordinary);
    if (text.empty()) break;
    if ((text[0] == '#' || text[0] == '%') && is_inside_a_cell(plain, text)) {
      const std::size_t word = plain.find_last_of(",;\" \t\n") + 1;
      const std::string cell = cat(plain.substr(word), text.substr(0, text.find_first_of(",;\" \t\r\n")));
      throw TextFault{
          1 + static_cast<int>(std::ranges::count(plain, '\n')),
          cat("the cell ", in_quotes(cell),
              " is not a weight; write a plain number there, or a space after the start of a comment")};
    }
    if (const std::size_t length = comment_length(text); length > 0) {
      plain += cat(" ", std::string(std::ranges::count(text.substr(0, length), '\n'), '\n'));
      text.remove_prefix(length);
      continue;
    }
    const auto* spelling =
        std::ranges::find_if(spellings, [&](const auto& s) { return text.starts_with(s.first); });
    plain += spelling != spellings.end() ? spelling->second : text[0];
    text.remove_prefix(spelling != spellings.end() ? spelling->first.size() : 1);
  }
  if (plain.find_first_of("`~") != std::string::npos) remove_fences(plain);
  return plain;
}

std::vector<Token> tokenize(std::string_view plain) {
  // They are counted first, so that too many take no memory. A fraction, or a number with a decimal comma, is
  // two words and a symbol.
  std::size_t words = 0;
  std::size_t count = 0;
  for_each_token(plain, [&](std::string_view text, int line) {
    words += is_symbol(text[0]) ? 0 : 1;
    if (words > 2 * most_weights + 1024 || ++count > 4 * most_weights + 8192) {
      throw TextFault{line,
                      "there are more weights than the limit of 1025 x 1025 for text; save them as .npy"};
    }
  });
  std::vector<Token> tokens;
  tokens.reserve(count);
  for_each_token(plain, [&](std::string_view text, int line) {
    const std::optional<double> value = number_of(text);
    const Token::Kind other = is_symbol(text[0]) ? Token::Kind::symbol : Token::Kind::word;
    tokens.push_back({value ? Token::Kind::number : other, line, text, value.value_or(0)});
  });
  return tokens;
}

Tokens first_line(Tokens tokens) {
  return {tokens.begin(),
          std::ranges::find_if(tokens, [&](const Token& token) { return token.line != tokens[0].line; })};
}

void refuse(const Token& stray) {
  if (stray.text == "..." || stray.text == "\u2026") {
    throw TextFault{stray.line,
                    "'...' stands for weights that were left out; save all of them, as numpy.savetxt does"};
  }
  throw TextFault{stray.line,
                  cat(in_quotes(stray.text), " is not a weight; remove it, or put # before a comment")};
}

double take_weight(Tokens& tokens) {
  const Token& first = tokens[0];
  if (!first.is_number()) refuse(first);
  const bool fraction =
      tokens.size() > 2 && tokens[1].is("/") && tokens[2].is_number() && tokens[2].line == first.line;
  const double value = fraction ? first.value / tokens[2].value : first.value;
  if (!std::isfinite(value) || (fraction && !std::isfinite(tokens[2].value))) {
    throw TextFault{first.line,
                    cat("the weight ", in_quotes({first.text.begin(), tokens[fraction ? 2 : 0].text.end()}),
                        " is not finite")};
  }
  tokens = tokens.subspan(fraction ? 3 : 1);
  return value;
}

std::vector<Row> take_rows(Tokens tokens, std::string_view row_ends) {
  const bool by_lines = row_ends.find('\n') != std::string_view::npos;
  std::vector<Row> rows;
  bool open = false;
  int separators = 0;
  for (int line = 0; !tokens.empty();) {
    const Token& token = tokens[0];
    if (token.is(row_ends) || (by_lines && token.line != line)) {
      open = false;
      separators = 0;
    }
    line = token.line;
    if (token.is(",;") || token.is(row_ends)) {
      separators += token.is(row_ends) ? 0 : 1;
      tokens = tokens.subspan(1);
      continue;
    }
    if (separators > (open ? 1 : 0)) throw TextFault{line, "a cell is empty; write 0 for no weight"};
    if (!open) rows.push_back({line});
    rows.back().values.push_back(take_weight(tokens));
    open = true;
    separators = 0;
  }
  return rows;
}

Kernel kernel_of(std::span<const Row> rows) {
  if (rows.empty()) throw TextFault{0, "there are no weights; write rows of numbers, such as 1 2 1"};
  std::vector<double> weights;
  for (const Row& row : rows) {
    if (row.values.size() != rows[0].values.size()) {
      throw TextFault{row.line,
                      cat("the rows are ragged: this one has ", row.values.size(),
                          " weights, and the one on line ", rows[0].line, " has ", rows[0].values.size())};
    }
    weights.insert(weights.end(), row.values.begin(), row.values.end());
  }
  return {Window(static_cast<int>(rows[0].values.size()), static_cast<int>(rows.size())), std::move(weights)};
}

}  // namespace clfilter::detail
