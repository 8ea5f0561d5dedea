// The steps that move an image on a canvas: padding, rotation, and any affine map.

#include <numbers>

#include "operations/grid/resampling.hpp"

namespace clfilter::detail {
namespace {

PerAxis<double> sides_of(const Shape& shape) {
  return {static_cast<double>(shape.width), static_cast<double>(shape.height),
          static_cast<double>(shape.depth)};
}

void plan_pad(GraphBuilder& builder, const Settings& settings) {
  const PerAxis<double> given =
      along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "margin"));
  PerAxis<double> sides = sides_of(builder.shape());
  PixelMap::Point start{};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    start[axis] = 0 - std::ceil(given[axis]);
    sides[axis] -= 2 * start[axis];
  }
  const Border border = builder.admit(outer_border_in(settings, "pad"));
  if (border.value() != 0 && border.value() != builder.full_output())
    builder.meaning.is_mask &= std::isnan(border.value());
  if (border.value() != std::floor(border.value()) && !std::isnan(border.value()))
    builder.meaning.own_integers.reset();
  add_warp(builder, {"pad", {0, border}, resized_shape(builder, sides), PixelMap::shifting(start)},
           builder.shape().type);
}

void add_step_warp(GraphBuilder& builder, const char* name, const Settings& settings, const PixelMap& matrix,
                   const Shape& result) {
  const auto& kind = setting<std::string>(settings, "interpolation");
  const Border given = outer_border_in(settings, name);
  // A map has no height of 0 where nothing was measured.
  const Border border = builder.missing && given == Border::zero ? Border::ignore : given;
  WarpOptions options{name, {kind == "nearest" ? 0 : kind == "linear" ? 1 : 3, border}, result, matrix};
  options.spline.beyond = border.mode() == Border::clamp        ? Spline::Beyond::clamped
                          : border.mode() == Border::symmetric  ? Spline::Beyond::reflected
                          : border.mode() == Border::reflect101 ? Spline::Beyond::mirrored
                                                                : Spline::Beyond::stays;
  if (picks_samples(options)) {
    options.spline.border = builder.admit(border);
    return add_warp(builder, options, builder.shape().type);
  }
  add_weighted_resampling(builder, name, alpha_in(settings), border,
                          [&](const Border& beyond, SampleType type) {
                            options.spline.border = beyond;
                            add_warp(builder, options, type);
                          });
}

/// It is exact at each quarter of a turn.
double sine_of_degrees(double degrees, double more_quarters) {
  const double within_turn = std::fmod(degrees, 360);
  const double quarters = std::round(within_turn / 90);
  return device_code::turned_sine((within_turn - 90 * quarters) * (std::numbers::pi / 180),
                                  quarters + more_quarters + 8) +
         0.0;
}

void plan_rotate(GraphBuilder& builder, const Settings& settings) {
  if (builder.shape().lacks_y())
    throw InvalidArgument("rotate needs an image with rows and columns, and this is a signal");
  const double sine = sine_of_degrees(setting<double>(settings, "degrees"), 0);
  const double cosine = sine_of_degrees(setting<double>(settings, "degrees"), 1);
  const PerAxis<double> in = sides_of(builder.shape());
  const auto covering = [&](double along, double across) {
    return std::max(std::floor(std::abs(cosine) * along + std::abs(sine) * across + 0.5), 1.0);
  };
  const PerAxis<double> out{covering(in[0], in[1]), covering(in[1], in[0]), in[2]};
  PixelMap turn;
  turn.rows[0] = {cosine, 0 - sine, 0, 0};
  turn.rows[1] = {sine, cosine, 0, 0};
  const PixelMap matrix = PixelMap::shifting({(in[0] - 1) / 2, (in[1] - 1) / 2, 0})
                              .after(turn)
                              .after(PixelMap::shifting({(1 - out[0]) / 2, (1 - out[1]) / 2, 0}));
  add_step_warp(builder, "rotate", settings, matrix, resized_shape(builder, out));
}

PixelMap matrix_in(const Settings& settings) {
  const auto& given = setting<Kernel>(settings, "matrix");
  const Window size = given.size();
  const int axes = size.width - 1;
  bool is_affine = size.depth == 1 && given.offset() == 0 && (axes == 2 || axes == 3) &&
                   (size.height == axes || size.height == axes + 1);
  // A square matrix may have the last row that makes it one.
  for (int column = 0; is_affine && size.height > axes && column <= axes; ++column)
    is_affine = given.at(column, axes) * given.scale() == (column == axes ? 1 : 0);
  if (!is_affine)
    throw InvalidArgument(cat(
        "a matrix has 2 rows of 3 numbers, as in '1 0 5; 0 1 0', or for a volume 3 rows of 4, but this has ",
        size.height, size.height == 1 ? " row of " : " rows of ", size.width));
  PixelMap matrix;
  for (int row = 0; row < axes; ++row) {
    for (int column = 0; column <= axes; ++column)
      matrix.rows[row][column == axes ? 3 : column] = given.at(column, row) * given.scale();
  }
  return matrix;
}

void plan_affine(GraphBuilder& builder, const Settings& settings) {
  if (setting<Kernel>(settings, "matrix").size().width == 4 && !builder.shape().is_volume())
    throw InvalidArgument(Message("a matrix with rows of 4 numbers is for a volume, but the image is flat; "
                                  "give 2 rows of 3, or name the array's Z axis, as in ")
                          << Mention{"axes", "ZYX"});
  add_step_warp(builder, "affine", settings, matrix_in(settings), builder.shape());
}

std::vector<Parameter> warp_options() {
  return {interpolation_option("linear", {"nearest", "linear", "cubic"}), border_option("zero"),
          alpha_option()};
}

}  // namespace

Descriptor describe_pad() {
  return {{.name = "pad",
           .option = "--pad",
           .summary = "Add a margin on each side, whose values come from the border",
           .effect = {Levels::picks, Effect::Grid::moves},
           .argument = Parameter{"margin", Kind::sigma, "N",
                                 "The pixels to add on each side; XxY or XxYxZ gives a number for each axis"},
           .options = {border_option()},
           .checks = {{"wide", with({{"margin", "9x4"}}), {layout(SampleType::u8, 3)}}}},
          plan_pad};
}

Descriptor describe_rotate() {
  using enum SampleType;
  return {{.name = "rotate",
           .option = "--rotate",
           .summary = "Turn each slice anticlockwise, on a canvas that grows to hold it",
           .effect = {Levels::picks, Effect::Grid::moves},
           .argument = Parameter{"degrees", Kind::number, "DEGREES", "The angle"},
           .options = warp_options(),
           .checks = {{"linear", with({{"degrees", 31.0}}), {layout(u8, 3), layout(f32, 2, true)}},
                      {"cubic", with({{"degrees", -100.0}, {"interpolation", "cubic"}}), {layout(f32, 1)}},
                      {"quarter", with({{"degrees", 90.0}}), {layout(i32, 1)}}}},
          plan_rotate};
}

Descriptor describe_affine() {
  using enum SampleType;
  return {
      {.name = "affine",
       .option = "--affine",
       .summary = "Shift, scale, shear or turn by a matrix, at the same size",
       .formula = "out[y, x] = image at MATRIX * (x, y, 1)",
       .effect = {Levels::picks, Effect::Grid::moves},
       .argument =
           Parameter{
               "matrix", Kind::weights, "MATRIX",
               "2 rows of 3 numbers, or 3 of 4, which take an output's (x, y, 1) to its place in the input"},
       .options = warp_options(),
       .checks = {{"volume",
                   with({{"matrix", "0.9 0.2 0.1 -3; -0.3 1.1 0 4.5; 0.05 0 0.8 1"}}),
                   {volume_layout(f64)}},
                  {"scaled", with({{"matrix", "-1.7 0 60.2; 0 0.6 -2.5"}}), {layout(u16, 1)}}}},
      plan_affine,
      [](const Settings& settings) { matrix_in(settings); }};
}

}  // namespace clfilter::detail
