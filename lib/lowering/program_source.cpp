#include "lowering/program_source.hpp"

#include <cmath>

namespace clfilter::detail {

// Each launch comes here some thirty times, so it allocates only once.
Constants& Constants::set_number(std::string_view name, long long value) {
  constexpr std::string_view directive = "#define ";
  constexpr std::size_t usual_size = 1000;
  if (text_.empty()) text_.reserve(usual_size);
  std::array<char, 24> ending{' '};
  char* end = std::to_chars(&ending[1], &ending.back(), value).ptr;
  *end++ = '\n';
  text_.append(directive).append(name).append(ending.data(), end - ending.data());
  return *this;
}

Constants& Constants::set(const char* name, std::span<const int> values) {
  text_ += cat("#define ", name, " {");
  for (const int value : values) text_ += cat(value, ",");
  text_ += "}\n";
  return *this;
}

Constants& Constants::set(const char* name, std::span<const double> values, bool as_double) {
  text_ += cat("#define ", name, " {");
  for (const double value : values) {
    std::array<char, 32> digits{};
    const double size = std::abs(as_double ? value : static_cast<float>(value));
    const char* end =
        std::to_chars(digits.data(), digits.data() + digits.size(), size, std::chars_format::hex).ptr;
    text_ += cat(value < 0 ? "-0x" : "0x", std::string_view(digits.data(), end), as_double ? "," : "f,");
  }
  text_ += "}\n";
  return *this;
}

Constants& Constants::set_rows(const char* name, std::span<const std::array<int, 4>> rows) {
  text_ += cat("#define ", name, "(ROW)");
  for (const auto& [a, b, c, d] : rows) text_ += cat(" \\\nROW(", a, ",", b, ",", c, ",", d, ")");
  text_ += "\n";
  return *this;
}

Constants& Constants::set_calls(const char* name, const char* result, std::span<const Call> calls) {
  text_ += cat("#define ", name);
  for (std::size_t k = 0; k < calls.size(); ++k) {
    std::string arguments;
    for (const int argument : calls[k].arguments) {
      // The first call has no values before it, and needs none.
      const std::string value = !calls[k].takes_values ? cat(argument)
                                : k > 0                ? cat("t", argument)
                                                       : "ALL(0)";
      arguments += cat(arguments.empty() ? "" : ", ", value);
    }
    text_ += cat(" \\\nconst lanes t", k, " = ", calls[k].function, "(", arguments, ");");
  }
  text_ += cat("\n#define ", result, " t", calls.size() - 1, "\n");
  return *this;
}

Constants& Constants::add(const Constants& more) {
  text_ += more.text_;
  return *this;
}

std::string ProgramSource::key() const {
  std::string key;
  key.reserve(constants.text().size() + 24 * files.size());
  key += constants.text();
  for (const char* file : files) key += file;
  if (user) key += cat(user->filter.name(), "\n", user->filter.source());
  return key;
}

}  // namespace clfilter::detail
