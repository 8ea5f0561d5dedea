// What a program is built from: .cl files, and the constants that the host puts before them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lowering/user_source.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

/// Numbers for a program to be compiled with. Of what a user gives, nothing but numbers can get in this way.
class Constants {
 public:
  template <class Number>
  requires std::is_scalar_v<Number> Constants& set(std::string_view name, Number value) {
    return set_number(name, static_cast<long long>(value));
  }
  Constants& set(const char* name, std::span<const int> values);
  /// Exactly, as doubles or rounded to floats. The values are finite in that type.
  Constants& set(const char* name, std::span<const double> values, bool as_double);
  /// As a macro that calls its argument, itself a macro, with each row of four numbers.
  Constants& set_rows(const char* name, std::span<const std::array<int, 4>> rows);
  /// As the name of a function in our own files.
  Constants& set_name(const char* name, const char* function) {
    text_ += cat("#define ", name, " ", function, "\n");
    return *this;
  }
  /// A call of a function or a macro of our own files.
  struct Call {
    const char* function;
    std::vector<int> arguments;
    bool takes_values =
        false;  ///< The arguments are the places of earlier calls, and stand for their values.
  };
  /// As a macro whose statements make the calls in turn, and one that is the last call's value.
  Constants& set_calls(const char* name, const char* result, std::span<const Call> calls);
  Constants& add(const Constants& more);

  const std::string& text() const { return text_; }

 private:
  Constants& set_number(std::string_view name, long long value);

  std::string text_;
};

/// What to build.
struct ProgramSource {
  /// Equal for two sources that give the same program.
  std::string key() const;

  const char* entry;
  /// Paths below cl/, in order. The files that every program needs come before them, and the last has the
  /// entry.
  std::vector<const char*> files;
  Constants constants;
  std::optional<UserSource> user{};
};

}  // namespace clfilter::detail
