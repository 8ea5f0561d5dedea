#include "values/spacing.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <cmath>

#include "platform/text.hpp"
#include "values/georeference.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

using Directions = decltype(Spacing::directions);

double dot_product(const PixelMap::Point& a, const PixelMap::Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// Gives the vector's length, and scales it to 1 unless that is 0.
double normalise(PixelMap::Point& vector) {
  const double length = std::sqrt(dot_product(vector, vector));
  for (double& part : vector) part = length > 0 ? part / length : 0;
  return length;
}

/// A file's numbers are rounded, so angles that are nearly right are taken to be right.
Directions directions_of(Directions steps) {
  for (PixelMap::Point& step : steps) normalise(step);
  const auto is_askew = [&](std::size_t k) {
    return std::abs(dot_product(steps[k], steps[(k + 1) % 3])) > 1e-5;
  };
  return is_askew(0) || is_askew(1) || is_askew(2) ? steps : Spacing{}.directions;
}

Directions directions_of(const std::optional<Scan>& scan) {
  Directions steps{};
  for (std::size_t k = 0; scan && k < 9; ++k) steps[k / 3][k % 3] = scan->affine().rows[k % 3][k / 3];
  return directions_of(steps);
}

}  // namespace

Spacing Spacing::of(const Metadata& metadata) {
  if (const auto& stack = metadata.hyperstack) {
    const auto [x, y, z] = stack->pixel_size();
    if (!length_symbol(stack->unit).empty())
      return {{std::abs(x), std::abs(y), std::abs(z)}, stack->unit, directions_of(metadata.scan)};
  } else if (const auto& geo = metadata.georeference) {
    const auto transform = geo->transform();
    const auto metres = metres_in_unit_of(*geo);
    if (!transform || !metres) return {};
    const auto step = [&](std::size_t k) {
      return *metres *
             std::sqrt((*transform)[k] * (*transform)[k] + (*transform)[k + 3] * (*transform)[k + 3]);
    };
    const Directions steps{
        {{(*transform)[1], (*transform)[4], 0}, {(*transform)[2], (*transform)[5], 0}, {0, 0, 1}}};
    return {{step(1), step(2), 0}, "m", directions_of(steps)};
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
  Spacing moved{{}, unit, {}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (to_source.step_along(axis, sizes) == 0) continue;
    PixelMap::Point& step = moved.directions[axis];
    for (std::size_t k = 0; k < 9; ++k)
      step[k % 3] += to_source.rows[k / 3][axis] * sizes[k / 3] * directions[k / 3][k % 3];
    moved.sizes[axis] = normalise(step);
  }
  return moved;
}

double Spacing::size_of_pixel(std::size_t axes) const {
  if (axes == 1) return sizes[0];
  const auto& [x, y, z] = directions;
  PixelMap::Point normal{x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]};
  return sizes[0] *
         (axes == 2 ? sizes[1] * normalise(normal) : sizes[1] * sizes[2] * std::abs(dot_product(normal, z)));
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
