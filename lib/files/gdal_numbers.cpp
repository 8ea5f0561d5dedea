#include <algorithm>
#include <cmath>
#include <limits>

#include "files/gdal.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

std::optional<double> gdal_number(std::string_view text) {
  std::string spelling = lower_case(trim(text));
  // Microsoft's C library wrote these.
  if (spelling.find("1.#inf") <= 1) return spelling[0] == '-' ? -INFINITY : INFINITY;
  if (spelling.find("1.#") <= 1) return NAN;
  std::ranges::replace(spelling, ',', '.');
  if (spelling.starts_with('+')) spelling.erase(0, 1);
  // What follows the number does not count, as in C's atof().
  double value = 0;
  const std::errc error = std::from_chars(spelling.data(), spelling.data() + spelling.size(), value).ec;
  // The largest double, rounded up.
  if (error == std::errc::result_out_of_range && spelling.find("e-") == std::string::npos)
    return (spelling[0] == '-' ? -1 : 1) * std::numeric_limits<double>::max();
  return error == std::errc{} ? std::optional(value) : std::nullopt;
}

std::string as_gdal_number(double value) { return std::isnan(value) ? "nan" : cat(value); }

}  // namespace clfilter::detail
