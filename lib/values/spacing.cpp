#include "values/spacing.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <cmath>

#include "platform/text.hpp"
#include "values/georeference.hpp"
#include "values/units.hpp"

namespace clfilter::detail {

Spacing Spacing::of(const Metadata& metadata) {
  if (const auto& stack = metadata.hyperstack) {
    const auto [x, y, z] = stack->pixel_size();
    if (!length_symbol(stack->unit).empty()) return {{std::abs(x), std::abs(y), std::abs(z)}, stack->unit};
  } else if (const auto& geo = metadata.georeference) {
    const auto transform = geo->transform();
    const auto metres = metres_in_unit_of(*geo);
    if (!transform || !metres) return {};
    const auto step = [&](std::size_t k) {
      return *metres *
             std::sqrt((*transform)[k] * (*transform)[k] + (*transform)[k + 3] * (*transform)[k + 3]);
    };
    return {{step(1), step(2), 0}, "m"};
  }
  return {};
}

Spacing Spacing::parse(std::string_view text) {
  const std::optional<Lengths> given = Lengths::parse(text);
  const auto is_a_size = [](double value) { return value >= 0 && std::isfinite(value); };
  if (!given || !std::ranges::all_of(given->values, is_a_size) || given->values[0] == 0)
    throw InvalidArgument(
        cat(in_quotes(text),
            " is no size of a pixel; write one above 0 for all axes, as in 0.5um, or one for "
            "each of X, Y and Z, as in 0.1x0.1x0.4um"));
  Spacing spacing{.unit = given->unit};
  if (given->values.size() == 1) spacing.sizes.fill(given->values[0]);
  std::ranges::copy(given->values, spacing.sizes.begin());
  return spacing;
}

Spacing Spacing::under(const PixelMap& to_source) const {
  return {{to_source.step_along(0, sizes), to_source.step_along(1, sizes), to_source.step_along(2, sizes)},
          unit};
}

std::optional<Lengths> Lengths::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, 'x');
  if (parts.size() > 3) return std::nullopt;
  Lengths lengths{std::vector<double>(parts.size())};
  for (std::size_t k = parts.size(); k-- > 0;) {
    const std::string_view part = trim(parts[k]);
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), lengths.values[k]);
    const std::string unit(trim(part.substr(end - part.data())));
    if (error != std::errc{} || (!unit.empty() && length_symbol(unit).empty())) return std::nullopt;
    if (k + 1 == parts.size()) lengths.unit = unit;
    const auto converted =
        converted_length(lengths.values[k], unit.empty() ? lengths.unit : unit, lengths.unit);
    if (!converted) return std::nullopt;
    lengths.values[k] = *converted;
  }
  return lengths;
}

}  // namespace clfilter::detail
