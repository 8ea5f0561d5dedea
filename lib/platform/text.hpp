// Numbers and words as text, the same under every locale.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clfilter::detail {

template <class T>
void append_text(std::string& text, const T& part) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, char>) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
  } else {
    text += part;
  }
}

/// Joins strings and numbers. A number gets the fewest digits that read back the same.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

/// The number that is the whole of `text`, if it is one.
template <class T>
std::optional<T> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Rounded to so many significant digits.
inline std::string with_digits(double value, int digits) {
  std::array<char, 32> text{};
  return {
      text.data(),
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr};
}

inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Users' text for a one-line message: in quotes, shortened, and without control characters.
std::string in_quotes(std::string_view text);

/// As in "a, b or c".
std::string one_of(const std::vector<std::string>& words);

}  // namespace clfilter::detail
