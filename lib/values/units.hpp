// Units of length and time, as ImageJ and OME spell them.
#pragma once

#include <optional>
#include <string>

namespace clfilter::detail {

constexpr const char* micrometres = "\xC2\xB5m";

/// OME's symbols. Empty for what is not a unit of that kind.
std::string length_symbol(const std::string& unit);
std::string time_symbol(const std::string& unit);
/// 0 for what is no unit of time.
double seconds_in(const std::string& unit);

/// Nothing unless the two are the same, or both are lengths.
std::optional<double> converted_length(double length, const std::string& from, const std::string& to);

}  // namespace clfilter::detail
