// The descriptors of the filters that keep edges: Lee's, Kuan's, Frost's and the bilateral.

#include <numbers>

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/edges/wide_speckle.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/program/window_program.hpp"
#include "primitives/function/built_in.hpp"
#include "values/device_code.hpp"

namespace clfilter::detail {
namespace {

void add_edge_keeper(GraphBuilder& builder, const Settings& settings, const char* name,
                     const BuiltInFunction& function, const Footprint& window,
                     const std::vector<double>& numbers) {
  for (const double number : numbers)
    require_finite(number, cat("a parameter of ", name, ", or its inverse,"), builder.real());
  const Footprint footprint = window.for_image(builder.shape());
  const Anchor centre = footprint.anchor();
  const auto holds_centre = [&](const Footprint::Chord& chord) {
    return chord.y == centre.y && chord.z == centre.z.value_or(0) && chord.x <= centre.x &&
           centre.x < chord.x + chord.length;
  };
  if (!footprint.is_rectangle() && std::ranges::none_of(footprint.chords(), holds_centre))
    throw InvalidArgument(cat("the window of ", name, " must hold its own centre"));
  add_window_program(builder,
                     {name, function, footprint, setting<Border>(settings, "border"), numbers,
                      heeds_alpha(builder, alpha_in(settings)), !builder.fills_missing()},
                     builder.result_type(builder.real()));
}

template <bool is_kuan>
void plan_lee_or_kuan(GraphBuilder& builder, const Settings& settings) {
  const double speckle = 1 / setting<double>(settings, "looks");
  const SpeckleFilter filter{is_kuan ? "kuan" : "lee",
                             setting<Footprint>(settings, "size").for_image(builder.shape()),
                             setting<Border>(settings, "border"), speckle, is_kuan ? 1 / (1 + speckle) : 1};
  require_finite(speckle, cat("a parameter of ", filter.name, ", or its inverse,"), builder.real());
  if (suits_box_sums(filter) && !heeds_alpha(builder, alpha_in(settings)))
    return add_by_box_sums(builder, filter);
  add_edge_keeper(builder, settings, filter.name, lee_or_kuan_function, filter.window,
                  {speckle, filter.factor});
}

void plan_frost(GraphBuilder& builder, const Settings& settings) {
  add_edge_keeper(builder, settings, "frost", frost_function, setting<Footprint>(settings, "size"),
                  {setting<double>(settings, "damping"), 0});
}

/// Decibels are filtered as the powers that they stand for.
template <void (*plan)(GraphBuilder&, const Settings&)>
void plan_in_domain(GraphBuilder& builder, const Settings& settings) {
  if (setting<std::string>(settings, "domain") != "db") return plan(builder, settings);
  const std::vector<Calibration>& all = builder.meaning.calibration;
  const Calibration decibels = builder.meaning.calibration_of(0);
  if (std::ranges::count(all, decibels) != std::ssize(all))
    throw InvalidArgument("the channels differ in their scale or offset; filter one at a time");
  const double gain = decibels.scale * std::numbers::ln10 / 10;
  const double offset = decibels.offset * std::numbers::ln10 / 10;
  const Alpha alpha = alpha_in(settings);
  Settings of_powers = settings;
  if (const auto& border = setting<Border>(settings, "border"); border.mode() == Border::zero)
    of_powers.insert_or_assign("border",
                               Border::constant(device_code::exponential(border.value() * gain + offset)));
  add_expression(builder, "decibels",
                 keeping_alpha(builder, alpha, exponential_of(multiply_add(first_sample(), gain, offset))),
                 {}, builder.real());
  builder.add_early([&] { plan(builder, of_powers); });
  add_expression(
      builder, "decibels",
      keeping_alpha(builder, alpha, multiply_add(logarithm_of(first_sample()), 1 / gain, -offset / gain)), {},
      builder.result_type(builder.real()));
}

void check_bilateral(const Settings& settings) {
  const auto sigmas = sigmas_in(settings.at("sigmas"));
  require_two(sigmas, "SPACE,RANGE");
  if (sigmas[1].size() > 1)
    throw InvalidArgument("the bilateral filter's RANGE is one number, in the samples' units");
  if (const double least = std::min(sigmas[0][0], sigmas[1][0]); least < 1e-15)
    throw InvalidArgument(cat("the bilateral filter's sigmas must be above 0 (at least 1e-15), not ", least));
}

void plan_bilateral(GraphBuilder& builder, const Settings& settings) {
  const auto sigmas = sigmas_in(settings.at("sigmas"));
  const auto gain_for = [](double sigma) {
    return 1 / (std::sqrt(2 * std::numbers::ln2) * std::max(sigma, 1e-15));
  };
  const auto window = optional_setting<Footprint>(settings, "window");
  if (sigmas[0].size() == 1)
    return add_edge_keeper(builder, settings, "bilateral", bilateral_function,
                           window ? *window : Footprint::ball(std::ceil(2 * sigmas[0][0])),
                           {gain_for(sigmas[0][0]), gain_for(sigmas[1][0])});
  const auto [x, y, z, frames] = along_axes_of(builder.shape(), sigmas[0]);
  add_edge_keeper(
      builder, settings, "bilateral", uneven_bilateral_function,
      window ? *window : Footprint::ellipsoid(std::ceil(2 * x), std::ceil(2 * y), std::ceil(2 * z)),
      {gain_for(x), gain_for(sigmas[1][0]), gain_for(y), gain_for(z)});
}

Descriptor describe_speckle_filter(const char* name, const char* summary, const char* formula,
                                   const Parameter& option, std::vector<Example> checks,
                                   decltype(Descriptor::plan) plan) {
  return {{.name = name,
           .option = option_for(name),
           .summary = summary,
           .formula = formula,
           .effect = {Levels::keeps},
           .argument = footprint_argument(),
           .options = {option,
                       {"domain",
                        Kind::choice,
                        "D",
                        "Whether the samples of radar are powers or decibels",
                        "linear",
                        {},
                        {"linear", "db"}},
                       border_option(),
                       alpha_option()},
           .checks = std::move(checks)},
          plan};
}

Parameter looks_option() {
  return {"looks", Kind::number,
          "L",     "The number of looks, which are the independent images that were averaged",
          "1",     {.lowest = 0, .excludes_lowest = true}};
}

}  // namespace

Descriptor describe_lee() {
  return describe_speckle_filter(
      "lee", "Remove radar speckle, by Lee's filter",
      "out = mean + max(0, 1 - Cu2 / Ci2) * (centre - mean), with Ci2 = variance / mean^2", looks_option(),
      {with_missing({"missing", with({{"size", "5x3"}, {"looks", 4.0}}), {layout(SampleType::f32, 1)}}),
       with_missing({"wide", with({{"size", "17x16"}, {"looks", 4.0}}), {layout(SampleType::f32, 1)}})},
      plan_in_domain<plan_lee_or_kuan<false>>);
}

Descriptor describe_kuan() {
  return describe_speckle_filter(
      "kuan", "Remove radar speckle, by Kuan's filter, which smooths a little more than Lee's",
      "out = mean + max(0, 1 - Cu2 / Ci2) / (1 + Cu2) * (centre - mean)", looks_option(),
      {{"long", with({{"size", "17x2"}, {"looks", 4.0}}), {layout(SampleType::u16, 2, true)}}},
      plan_in_domain<plan_lee_or_kuan<true>>);
}

Descriptor describe_frost() {
  return describe_speckle_filter(
      "frost", "Remove speckle whose number of looks is unknown, by Frost's filter",
      "out = the mean under the weights exp(-damping * Ci2 * distance)",
      {"damping", Kind::number, "K", "How fast Frost's weights fall off", "0.1", {.lowest = 0}},
      {{"volume", with({{"size", "cross:1"}, {"damping", 2.0}}), {volume_layout(SampleType::f64)}}},
      plan_in_domain<plan_frost>);
}

Descriptor describe_bilateral() {
  return {
      {.name = "bilateral",
       .option = "--bilateral",
       .summary = "Smooth and keep edges, by averaging nearby pixels of similar value or colour",
       .effect = {Levels::keeps},
       .argument =
           Parameter{"sigmas", Kind::sigmas, "SPACE,RANGE",
                     "The sigmas, in pixels and in the samples' units. The window's radius is ceil(2 SPACE)"},
       .options = {window_option(), border_option(), alpha_option()},
       .checks = {{"colour",
                   with({{"sigmas", "0.5,60"}}),
                   {layout(SampleType::u8, 3), column_layout(SampleType::u8, 3),
                    layout(SampleType::u8, 4, true)}},
                  {"uneven", with({{"sigmas", "1x0.5,60"}}), {layout(SampleType::f32, 1)}}},
       .mixes_channels = true},
      plan_bilateral,
      check_bilateral};
}

}  // namespace clfilter::detail
