// What the descriptors of several operations have in common.
#pragma once

#include <clfilter/error.hpp>
#include <clfilter/seeded.hpp>

#include "graph/builder.hpp"

namespace clfilter::detail {

using Kind = Parameter::Kind;
using Levels = Effect::Levels;

inline Parameter border_option(const char* usual = "clamp") {
  return {"border",
          Kind::border,
          "MODE",
          "What a window sees beyond the image",
          usual,
          {},
          {"clamp", "symmetric", "reflect101", "wrap", "zero", "constant:V", "valid", "keep", "ignore"}};
}

inline Parameter anchor_option() {
  return {"anchor", Kind::anchor, "X,Y",
          "The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a volume"};
}

inline Parameter alpha_option() {
  return {"alpha",
          Kind::choice,
          "MODE",
          "What to do with an alpha channel",
          "auto",
          {},
          {"auto", "premultiply", "keep", "separate"}};
}

inline Alpha alpha_in(const Settings& settings) {
  return parse_alpha(setting<std::string>(settings, "alpha"));
}

inline Parameter steps_option() {
  return {"steps", Kind::count, "N", "How many times a stencil, a program or a deconvolution is applied",
          "1"};
}

inline Parameter footprint_argument() {
  return {"size",
          Kind::footprint,
          "F",
          "N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape",
          "",
          {},
          {"disk:R", "ball:R", "diamond:R", "cross:R"}};
}

inline Parameter window_option() {
  Parameter window = footprint_argument();
  window.name = "window";
  window.help = "Replaces the filter's own window: " + window.help;
  return window;
}

/// From the settings "size" and "anchor".
inline Footprint footprint_in(const Settings& settings) {
  const auto& footprint = setting<Footprint>(settings, "size");
  return footprint.with_anchor(optional_setting<Anchor>(settings, "anchor").value_or(footprint.anchor()));
}

/// Likewise, as it is on the result so far.
inline Footprint footprint_for(const GraphBuilder& builder, const Settings& settings) {
  Footprint footprint = footprint_in(settings).for_image(builder.shape());
  builder.require_room_for(footprint.size());
  if (const auto anchor = optional_setting<Anchor>(settings, "anchor"); anchor && anchor->z)
    require_inside(*anchor, footprint.size());
  return footprint;
}

/// For X, Y and Z. A single number holds for each axis that the image has.
inline PerAxis<double> along_axes_of(const Shape& shape, const std::vector<double>& given) {
  if (given.size() == 1) return {given[0], shape.lacks_y() ? 0 : given[0], shape.is_volume() ? given[0] : 0};
  return {given[0], given[1], given.size() == 3 ? given[2] : 0};
}

inline void require_two(const std::vector<std::vector<double>>& sigmas, const char* placeholder) {
  if (sigmas.size() != 2) throw InvalidArgument(cat(placeholder, " is 2 numbers, not ", sigmas.size()));
}

/// The setting "border" of a step whose result cannot shrink or keep a rim.
inline Border outer_border_in(const Settings& settings, const char* step) {
  const auto& border = setting<Border>(settings, "border");
  if (border.mode() != Border::valid && border.mode() != Border::keep) return border;
  throw InvalidArgument(Message(cat(step, " takes neither the border 'valid' nor 'keep'; use "))
                        << Mention{"border", "clamp"});
}

/// An example's layout.
constexpr Shape layout(SampleType type, int channels, bool alpha = false) {
  return {0, 0, channels, type, alpha};
}

/// For an example that is tried on volumes, or with `frames` on a series of them.
constexpr Shape volume_layout(SampleType type, int channels = 1, std::size_t frames = 1) {
  return {.channels = channels, .type = type, .frames = frames, .has_z = true};
}

/// For an example that is tried on a long column, which is filtered as a row.
constexpr Shape column_layout(SampleType type, int channels) { return {1, long_line + 3, channels, type}; }

/// The types that pictures do not have.
inline std::vector<Shape> scientific_types() {
  using enum SampleType;
  return {layout(i16, 1), layout(i8, 3),      layout(u32, 1), layout(i32, 2),
          layout(f16, 1), layout(boolean, 1), layout(bf16, 1)};
}

/// Two sets of layouts with u8, u16, f32 and f64, over which the channel counts are spread.
inline std::vector<Shape> rgb_first() {
  return {layout(SampleType::u8, 3), layout(SampleType::u16, 2), layout(SampleType::f32, 1),
          layout(SampleType::f64, 4)};
}
inline std::vector<Shape> float_first() {
  return {layout(SampleType::f32, 1), layout(SampleType::u8, 4), layout(SampleType::u16, 1),
          layout(SampleType::f64, 3)};
}

/// An example in which some samples are missing.
inline Example with_missing(Example example) {
  example.has_missing = true;
  return example;
}

/// An example's settings, where they do not depend on the input.
inline std::function<Settings(const Operand&)> with(Settings settings) {
  return [fixed = std::move(settings)](const Operand&) { return fixed; };
}

inline std::size_t axis_count_of(const Shape& shape) {
  return shape.is_volume() ? 3 : shape.lacks_y() ? 1 : 2;
}

/// The weights in a setting, with the step's anchor, for an image of this shape.
inline Kernel kernel_for(const Settings& settings, const char* name, const Shape& shape) {
  const auto& given = setting<Kernel>(settings, name);
  const auto anchor = optional_setting<Anchor>(settings, "anchor");
  Kernel kernel = (anchor ? given.with_anchor(*anchor) : given).for_image(shape);
  if (anchor && anchor->z) require_inside(*anchor, kernel.size());
  return kernel;
}

}  // namespace clfilter::detail
