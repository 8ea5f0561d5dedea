// Splines with SciPy's orders and modes, for clfilter.ndimage. Alpha and missing samples are not heeded.

#include "operations/grid/resampling.hpp"

namespace clfilter::detail {
namespace {

std::vector<Parameter> spline_options(std::vector<Parameter> more) {
  more.push_back({"order", Kind::count, "", "", "3"});
  more.push_back({"mode",
                  Kind::choice,
                  "",
                  "",
                  "mirror",
                  {},
                  {"constant", "grid-constant", "nearest", "reflect", "mirror", "wrap", "grid-wrap"}});
  return more;
}

int order_in(const Settings& settings, int lowest) {
  const auto order = setting<std::int64_t>(settings, "order");
  if (order < lowest || order > 5)
    throw InvalidArgument(cat("a spline's order is ", lowest, " to 5, not ", order));
  return static_cast<int>(order);
}

const std::vector<double>& numbers_of(const Settings& settings, const char* name, std::size_t count) {
  const auto* numbers = std::get_if<std::vector<double>>(&settings.at(name));
  if (numbers == nullptr || numbers->size() != count)
    throw InvalidArgument(cat(name, " is ", count, " numbers"));
  for (const double number : *numbers) require_finite(number, cat("each number of the ", name));
  return *numbers;
}

Spline spline_in(const Settings& settings) {
  using enum Spline::Beyond;
  const Border constant = Border::constant(setting<double>(settings, "cval"));
  const std::map<std::string, std::pair<Border, Spline::Beyond>> modes{
      {"constant", {constant, nowhere}},          {"grid-constant", {constant, stays}},
      {"nearest", {Border::clamp, stays}},        {"reflect", {Border::symmetric, reflected}},
      {"mirror", {Border::reflect101, mirrored}}, {"wrap", {Border::reflect101, wrapped}},
      {"grid-wrap", {Border::wrap, stays}}};
  const auto& [border, beyond] = modes.at(setting<std::string>(settings, "mode"));
  return {order_in(settings, 0), border, beyond};
}

void plan_interpolate(GraphBuilder& builder, const Settings& settings) {
  const auto& sides = numbers_of(settings, "size", 3);
  WarpOptions options{"interpolate",
                      spline_in(settings),
                      resized_shape(builder, {sides[0], sides[1], sides[2]}),
                      {},
                      setting<bool>(settings, "prefilter")};
  if (settings.contains("positions")) {
    const Shape in = builder.shape();
    if (operands_in(settings.at("positions")).size() != (in.is_volume() ? 3U : in.lacks_y() ? 1U : 2U))
      throw InvalidArgument("there is an image of positions for each axis");
    for (std::size_t k = 0; k < operands_in(settings.at("positions")).size(); ++k) {
      const Shape& own = builder.shape_of(options.positions.emplace_back(builder.image("positions", k)));
      if (own.channels != 1 || own.frames != 1 || own.type != builder.shape_of(options.positions[0]).type ||
          std::tie(own.width, own.height, own.depth) !=
              std::tie(options.result.width, options.result.height, options.result.depth))
        throw InvalidArgument("the images of positions have one type, one channel, and the result's size");
    }
  } else {
    const auto& numbers = numbers_of(settings, "matrix", 12);
    for (std::size_t k = 0; k < numbers.size(); ++k) options.matrix.rows[k / 4][k % 4] = numbers[k];
  }
  add_warp(builder, options, builder.result_type(builder.real()));
}

void plan_spline_filter(GraphBuilder& builder, const Settings& settings) {
  const auto& axes = numbers_of(settings, "axes", 3);
  const auto& mode = setting<std::string>(settings, "mode");
  const Border::Mode border = mode == "grid-wrap"                      ? Border::wrap
                              : mode == "reflect" || mode == "nearest" ? Border::symmetric
                                                                       : Border::reflect101;
  add_spline_filter(builder, "spline filter", order_in(settings, 2),
                    {axes[0] != 0, axes[1] != 0, axes[2] != 0}, border, builder.result_type(builder.real()));
}

}  // namespace

/// The result has a "size" along X, Y and Z. Its positions come from a "matrix" of 3 x 4, or from images.
Descriptor describe_interpolate() {
  return {{.name = "interpolate",
           .option = "",
           .summary = "",
           .effect = {Levels::states, Effect::Grid::replaces},
           .argument = Parameter{"size", Kind::size, "", ""},
           .options = spline_options({{"matrix", Kind::text, "", "", "0"},
                                      {"positions", Kind::images, "", ""},
                                      {"cval", Kind::number, "", "", "0", {.need_not_be_finite = true}},
                                      {"prefilter", Kind::flag, "", ""}})},
          plan_interpolate};
}

/// "axes" says for each of X, Y and Z whether it is filtered.
Descriptor describe_spline_filter() {
  return {{.name = "spline_filter",
           .option = "",
           .summary = "",
           .effect = {Levels::states},
           .argument = Parameter{"axes", Kind::text, "", ""},
           .options = spline_options({})},
          plan_spline_filter};
}

}  // namespace clfilter::detail
