// The deviation and the commonest value of each window.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/edges/wide_speckle.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/program/window_program.hpp"
#include "primitives/function/built_in.hpp"

namespace clfilter::detail {
namespace {

void add_statistic(GraphBuilder& builder, const char* name, const BuiltInFunction& function,
                   const Settings& settings, SampleType type) {
  const auto& border = setting<Border>(settings, "border");
  const bool keeps_missing = builder.missing ? !builder.missing->fill : !is_integer(builder.shape().type);
  add_window_program(builder,
                     {name,
                      function,
                      footprint_for(builder, settings),
                      border,
                      {1},
                      heeds_alpha(builder, alpha_in(settings)),
                      keeps_missing},
                     type);
}

/// The variance of a box is the mean of its lines' variances, plus the variance of their means. So it takes
/// one axis at a time, and no sum of large squares loses the small differences.
void add_deviation_by_axes(GraphBuilder& builder, const Footprint& box, const Border& border) {
  const Window size = box.size();
  const Border beyond_variances = border.mode() == Border::zero ? Border::zero : border;
  ImageNumber means = builder.current();
  std::optional<ImageNumber> variances;
  const auto mean_of = [&](ImageNumber image, Window line, const Border& beyond) {
    return beside(builder, image, [&] {
      plan_sum(builder, Kernel::box(line),
               {.name = "deviation", .border = beyond, .alpha = Alpha::separate, .ends_step = false});
    });
  };
  std::vector<Window> lines{{size.width, 1}, {1, size.height}, {1, 1, size.depth}};
  std::erase(lines, Window(1, 1));
  for (const Window& line : lines) {
    builder.keep_for_later(means);
    if (variances) variances = mean_of(*variances, line, beyond_variances);
    builder.go_on_from(means);
    if (&line != &lines.back()) means = mean_of(means, line, border);
    add_window_program(builder, {"deviation", deviation_function, line, border, {0}}, builder.real());
    if (variances)
      add_expression(builder, "deviation", first_sample() + second_sample(), variances, builder.real());
    variances = builder.current();
  }
  add_expression(builder, "deviation", root_of(first_sample()), {}, builder.result_type(builder.real()));
}

void plan_deviation(GraphBuilder& builder, const Settings& settings) {
  const Footprint window = footprint_for(builder, settings);
  const auto& border = setting<Border>(settings, "border");
  // Lines with gaps would count as much as whole ones.
  const bool has_whole_lines = !builder.missing && !heeds_alpha(builder, alpha_in(settings)) &&
                               border.mode() != Border::ignore && border.mode() != Border::keep &&
                               !std::isnan(border.value());
  if (has_whole_lines && is_wide_centred_box(window)) return add_deviation_by_axes(builder, window, border);
  add_statistic(builder, "deviation", deviation_function, settings, builder.result_type(builder.real()));
}

void plan_majority(GraphBuilder& builder, const Settings& settings) {
  // Where all values differ, the time grows with the square of the count.
  constexpr std::int64_t most_pixels = 2048;
  if (const std::int64_t count = footprint_for(builder, settings).count(); count > most_pixels)
    throw InvalidArgument(cat("the window of majority has at most ", most_pixels, " pixels, not ", count));
  const Border border = setting<Border>(settings, "border");
  if (border.mode() != Border::ignore) static_cast<void>(builder.admit(border));
  add_statistic(builder, "majority", majority_function, settings, builder.result_type(builder.shape().type));
}

}  // namespace

Descriptor describe_deviation() {
  return {{.name = "deviation",
           .option = "--deviation",
           .summary = "Measure texture, as the standard deviation of each window",
           .effect = {Levels::slopes},
           .argument = footprint_argument(),
           .options = {border_option(), alpha_option()},
           .checks = {with_missing({"missing", with({{"size", "disk:2"}}), {layout(SampleType::f32, 1)}}),
                      {"wide", with({{"size", "17x16"}}), {layout(SampleType::u16, 1)}}}},
          plan_deviation};
}

Descriptor describe_majority() {
  return {{.name = "majority",
           .option = "--majority",
           .summary = "Clean up a map of classes, by the commonest value of each window",
           .formula = "Of equally common values, the smallest",
           .effect = {Levels::picks},
           .argument = footprint_argument(),
           .options = {border_option(), alpha_option()},
           .checks = {{"small",
                       with({{"size", "5x3"}}),
                       {layout(SampleType::u8, 1), layout(SampleType::boolean, 2)}}}},
          plan_majority};
}

}  // namespace clfilter::detail
