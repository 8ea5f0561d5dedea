#include "values/units.hpp"

#include <algorithm>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

struct Unit {
  const char* symbol;
  double size;                  ///< In metres or seconds.
  const char* other_spellings;  ///< In small letters, with commas between them.
};

constexpr std::array length_units{
    Unit{"pm", 1e-12, "picometer,picometre"},
    Unit{"\xC3\x85", 1e-10, "angstrom,\\u00c5,\xC5,\xE2\x84\xAB"},
    Unit{"nm", 1e-9, "nanometer,nanometre"},
    Unit{micrometres, 1e-6, "um,micron,micrometer,micrometre,\\u00b5m,\\u03bcm,\xB5m,\xCE\xBCm"},
    Unit{"mm", 1e-3, "millimeter,millimetre"},
    Unit{"cm", 1e-2, "centimeter,centimetre"},
    Unit{"m", 1, "meter,metre"},
    Unit{"km", 1e3, "kilometer,kilometre"},
    Unit{"in", 0.0254, "inch,inches"}};

constexpr std::array time_units{Unit{"ns", 1e-9, "nsec"},  Unit{"\xC2\xB5s", 1e-6, "us,usec,\\u00b5s"},
                                Unit{"ms", 1e-3, "msec"},  Unit{"s", 1, "sec,second"},
                                Unit{"min", 60, "minute"}, Unit{"h", 3600, "hr,hour"},
                                Unit{"d", 86400, "day"}};

template <class Units>
const Unit* find_unit(const Units& units, const std::string& name) {
  const std::string lower = lower_case(name);
  const auto spells = [&](std::string_view spelling) {
    return lower == spelling || lower == cat(spelling, "s");
  };
  const auto found = std::ranges::find_if(units, [&](const Unit& unit) {
    return name == unit.symbol || std::ranges::any_of(split(unit.other_spellings, ','), spells);
  });
  return found != units.end() ? &*found : nullptr;
}

}  // namespace

std::string length_symbol(const std::string& unit) {
  const Unit* found = find_unit(length_units, unit);
  return found != nullptr ? found->symbol : "";
}

std::string time_symbol(const std::string& unit) {
  const Unit* found = find_unit(time_units, unit);
  return found != nullptr ? found->symbol : "";
}

double seconds_in(const std::string& unit) {
  const Unit* found = find_unit(time_units, unit);
  return found != nullptr ? found->size : 0;
}

std::optional<double> converted_length(double length, const std::string& from, const std::string& to) {
  const Unit* first = find_unit(length_units, from);
  const Unit* second = find_unit(length_units, to);
  if (from == to || (first != nullptr && first == second)) return length;
  if (first == nullptr || second == nullptr) return std::nullopt;
  // So that 500 nm are 0.5 micrometres, and not a hair more.
  return to_number<double>(with_digits(length * first->size / second->size, 14));
}

}  // namespace clfilter::detail
