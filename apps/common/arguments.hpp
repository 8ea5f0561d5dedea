// Command lines, read by CLI11, with their options in the order given.
#pragma once

#include <charconv>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace clfilter::apps {

/// Ends the program with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  std::string name;
  std::string value;  ///< What the help calls it. Empty for a flag.
  std::string help;
  std::string group = "Options";
  std::vector<std::string> choices{};  ///< Values for the shell to offer.
  bool takes_file = false;             ///< Its value may name a file that is read.
};

struct Syntax {
  std::string usage;
  std::vector<Option> options;
  std::string footer{};
  /// For options that it lacks and users try: what to use in their place.
  std::map<std::string, std::string> hints{};
};

struct Given {
  std::string name;
  std::string value;
  bool is_flag = false;
  std::string origin{};  ///< The recipe and its line, if it is from one.
};

class Arguments {
 public:
  /// For --help it prints the help, and gives nothing.
  static std::optional<Arguments> parse(const Syntax& syntax, std::span<const std::string> words);

  bool has(std::string_view name) const { return !all(name).empty(); }
  std::vector<std::string> all(std::string_view name) const;

  /// The last value of an option, through `read`.
  template <class Read>
  auto get(std::string_view name, Read&& read) const -> std::optional<decltype(read(std::string()))> {
    if (!has(name)) return std::nullopt;
    try {
      return read(all(name).back());
    } catch (const std::runtime_error& error) {
      throw UsageError(std::string(name).append(": ").append(error.what()));
    }
  }
  std::string text(std::string_view name) const { return has(name) ? all(name).back() : ""; }
  void require_no_files() const;

  std::vector<Given> options;
  std::vector<std::string> files;
};

/// `count` numbers with commas between them.
template <class Number>
std::vector<Number> read_numbers(const std::string& text, std::size_t count) {
  std::vector<Number> numbers(count);
  const char* at = text.c_str();
  bool good = true;
  for (Number& number : numbers) {
    while (*at == ' ' || *at == '+') ++at;
    const auto [end, error] = std::from_chars(at, text.c_str() + text.size(), number);
    good = good && error == std::errc{} && *end == (&number == &numbers.back() ? '\0' : ',');
    at = *end == ',' ? end + 1 : end;
  }
  if (good) return numbers;
  std::string wanted = std::is_integral_v<Number> ? "whole number" : "number";
  wanted = count == 1 ? std::string("a ").append(wanted)
                      : std::to_string(count) + " " + wanted + "s with commas between them";
  throw UsageError("'" + text + "' is not " + wanted + (std::is_unsigned_v<Number> ? ", 0 or more" : ""));
}

template <class Number>
Number read_number(const std::string& text) {
  return read_numbers<Number>(text, 1)[0];
}

}  // namespace clfilter::apps
