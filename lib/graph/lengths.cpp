#include "graph/lengths.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <cmath>

#include "platform/text.hpp"
#include "values/units.hpp"

namespace clfilter {
namespace detail {
namespace {

/// A text such as "gaussian:1x1x2um,9": the name of a preset or a shape, and lists with commas between them.
struct TextOfLengths {
  static std::optional<TextOfLengths> parse(std::string_view text) {
    const std::size_t colon = text.find(':');
    TextOfLengths parsed{colon == std::string_view::npos ? "" : lower_case(trim(text.substr(0, colon + 1)))};
    for (const std::string_view part : split(text.substr(colon + 1), ',')) {
      const std::optional<Lengths> lengths = Lengths::parse(part);
      if (!lengths) return std::nullopt;
      parsed.lists.push_back(*lengths);
    }
    for (Lengths& each : parsed.lists) each.unit = each.unit.empty() ? parsed.lists.back().unit : each.unit;
    return parsed;
  }

  std::string name{};  ///< With its colon.
  std::vector<Lengths> lists{};
};

double pixels_in(double length, const std::string& unit, const Spacing& spacing, std::size_t axis) {
  if (length == 0) return 0;
  if (spacing.sizes[axis] == 0)
    throw InvalidArgument(
        Message(cat("a length of ", length, " ", unit, " needs the size of a pixel along ", "XYZ"[axis],
                    ", which the image does not give as a length; give it, as in "))
        << Mention{"spacing", cat(axis == 2 ? "0.1x0.1x0.4" : "0.1", unit)});
  const double size = converted_length(spacing.sizes[axis], spacing.unit, unit).value_or(spacing.sizes[axis]);
  // So that 3 mm are 5 pixels of 0.6 mm, and not a hair less.
  return to_number<double>(with_digits(length / size, 12)).value_or(INFINITY);
}

std::vector<double> pixels_along_axes(const Lengths& lengths, const Spacing& spacing, const Shape& shape,
                                      bool is_flat) {
  std::vector<double> values = lengths.values;
  if (values.size() == 1) values.resize(shape.is_volume() && !is_flat ? 3 : 2, lengths.values[0]);
  if (shape.lacks_y()) values[1] = 0;
  for (std::size_t axis = 0; axis < values.size(); ++axis)
    values[axis] = pixels_in(values[axis], lengths.unit, spacing, axis);
  return values;
}

}  // namespace

std::string in_pixels(const Parameter& parameter, const std::string& text, const Spacing& spacing,
                      const Shape& shape) {
  const auto [name, lists] = TextOfLengths::parse(text).value_or(TextOfLengths{});
  const bool has_one_radius = name == "diamond:" || name == "cross:";
  std::string pixels = name;
  for (const Lengths& lengths : lists) {
    const bool is_first = &lengths == lists.data();
    const bool are_sides = name == "box:" || name == "ones:" || (name == "gaussian:" && !is_first) ||
                           (name.empty() && parameter.kind == Parameter::Kind::footprint);
    std::vector<double> values = lengths.values;
    if (!lengths.unit.empty()) {
      values = pixels_along_axes(lengths, spacing, shape, name == "disk:");
      // A side is the nearest odd number, so that the window has a middle.
      for (double& value : values)
        value = are_sides ? 2 * std::floor(value / 2) + 1 : has_one_radius ? std::floor(value) : value;
    }
    if (has_one_radius && std::ranges::count(values, values[0]) != std::ssize(values))
      throw InvalidArgument(
          cat(in_quotes(text), " needs pixels of one size along all axes; use ball or disk"));
    if (has_one_radius) values.resize(1);
    const char* before = is_first ? "" : ",";
    for (const double value : values) pixels += cat(std::exchange(before, "x"), with_digits(value, 17));
  }
  return pixels;
}

}  // namespace detail

bool has_unit(const Parameter& parameter, const Setting& value) {
  using namespace detail;
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr || std::ranges::count(std::array{Parameter::Kind::weights, Parameter::Kind::footprint,
                                                       Parameter::Kind::sigma, Parameter::Kind::sigmas},
                                            parameter.kind) == 0)
    return false;
  const auto parsed = TextOfLengths::parse(*text);
  return parsed && (parameter.kind != Parameter::Kind::weights || !parsed->name.empty()) &&
         std::ranges::any_of(parsed->lists, [](const Lengths& each) { return !each.unit.empty(); });
}

}  // namespace clfilter
