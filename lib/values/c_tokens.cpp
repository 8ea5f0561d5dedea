#include "values/c_tokens.hpp"

#include <algorithm>

namespace clfilter::detail {
namespace {

bool is_decimal(char c) { return c >= '0' && c <= '9'; }
bool is_in_name(char c) {
  return is_decimal(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// The length of the comment, the blank or the escaped line end that `rest` starts with.
std::size_t length_to_skip(std::string_view rest) {
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("\\\n")) return 2;
  return is_one_of(rest[0], " \t\n\v\f") ? 1 : 0;
}

CToken first_token(std::string_view rest) {
  using enum CToken::Kind;
  std::size_t end = 1;
  const auto take_while = [&](const auto& belongs) {
    while (end < rest.size() && belongs(rest[end])) ++end;
  };
  if (is_decimal(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_decimal(rest[1]))) {
    take_while([&](char c) {
      return is_in_name(c) || c == '.' || (is_one_of(c, "+-") && is_one_of(rest[end - 1], "eEpP"));
    });
    return {number, rest.substr(0, end), 0, 0};
  }
  if (is_in_name(rest[0])) return take_while(is_in_name), CToken{name, rest.substr(0, end), 0, 0};
  if (is_one_of(rest[0], "\"'")) {
    take_while([&](char c) { return c != '\n' && (c != rest[0] || rest[end - 1] == '\\'); });
    if (end < rest.size() && rest[end] != '\n') ++end;
  }
  return {other, rest.substr(0, end), 0, 0};
}

}  // namespace

bool CToken::is_plain_fraction() const {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return kind == Kind::number && text.find_first_of(is_hex ? "pP" : ".eE") != std::string_view::npos &&
         (is_decimal(text.back()) || text.back() == '.');
}

std::vector<CToken> c_tokens(std::string_view source) {
  std::vector<CToken> tokens;
  int line = 1;
  int directives = 0;
  bool in_directive = false;
  while (!source.empty()) {
    if (const std::size_t skipped = length_to_skip(source); skipped > 0) {
      in_directive = in_directive && source[0] != '\n';
      line += static_cast<int>(std::ranges::count(source.substr(0, skipped), '\n'));
      source.remove_prefix(skipped);
      continue;
    }
    CToken token = first_token(source);
    if (token.text == "#" && !in_directive) ++directives, in_directive = true;
    token.line = line;
    token.directive = in_directive ? directives : 0;
    source.remove_prefix(tokens.emplace_back(token).text.size());
  }
  return tokens;
}

}  // namespace clfilter::detail
