// The descriptors of the steps that are one formula.

#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

void add_formula(GraphBuilder& builder, const char* name, const Settings& settings, const Formula& formula,
                 std::optional<ImageNumber> second = {}) {
  add_formulas(builder, name, keeping_alpha(builder, alpha_in(settings), {formula}), second,
               builder.result_type(builder.real()));
}

/// With the step's image or number for y.
void add_binary(GraphBuilder& builder, const char* name, const Settings& settings, const char* parameter,
                Formula::Kind kind) {
  if (const auto* number = std::get_if<double>(&settings.at(parameter)))
    return add_formula(builder, name, settings,
                       {kind, require_finite(*number, cat("the ", parameter), builder.real())});
  add_formula(builder, name, settings, {.kind = kind, .reads_second = true},
              second_image(builder, name, parameter));
}

Descriptor describe_binary(const char* name, const char* summary, const char* parameter,
                           decltype(Descriptor::plan) plan) {
  const auto by_image = [parameter](const Operand& other) { return Settings{{parameter, other}}; };
  return {{.name = name,
           .option = option_for(name),
           .summary = summary,
           .argument = Parameter{parameter, Kind::image_or_number, "B",
                                 "A number, or an image of the same size and channel count"},
           .options = {alpha_option()},
           .checks = {{"image", by_image, {layout(SampleType::f32, 1), layout(SampleType::f64, 2, true)}}}},
          plan};
}

}  // namespace

Descriptor describe_abs() {
  return {{.name = "abs",
           .option = "--abs",
           .summary = "The absolute value of each sample",
           .checks = {{"plain", with({}), float_first()}}},
          [](GraphBuilder& builder, const Settings&) {
            add_formulas(builder, "abs", {{Formula::Kind::absolute}}, {},
                         builder.result_type(builder.real()));
          }};
}

Descriptor describe_multiply() {
  return describe_binary("multiply", "The product with a second image or a number", "factor",
                         [](GraphBuilder& builder, const Settings& settings) {
                           add_binary(builder, "multiply", settings, "factor", Formula::Kind::multiply);
                         });
}

Descriptor describe_divide() {
  return describe_binary("divide", "The quotient by a second image or a number", "divisor",
                         [](GraphBuilder& builder, const Settings& settings) {
                           add_binary(builder, "divide", settings, "divisor", Formula::Kind::divide);
                         });
}

Descriptor describe_sqrt() {
  return {{.name = "sqrt",
           .option = "--sqrt",
           .summary = "The square root of each sample",
           .options = {alpha_option()},
           .checks = {{"plain", with({}), {layout(SampleType::f32, 1), layout(SampleType::f64, 1)}}}},
          [](GraphBuilder& builder, const Settings& settings) {
            add_formula(builder, "sqrt", settings, {Formula::Kind::square_root});
          }};
}

Descriptor describe_threshold() {
  return {{.name = "threshold",
           .option = "--threshold",
           .summary = "1 above T, or an integer output's full scale, and elsewhere 0",
           .argument = Parameter{"level", Kind::number, "T", "The highest value that gives 0"},
           .options = {alpha_option()},
           .checks = {{"plain", with({{"level", 100.0}}), {layout(SampleType::u8, 4, true)}}}},
          [](GraphBuilder& builder, const Settings& settings) {
            add_formula(builder, "threshold", settings,
                        {builder.missing ? Formula::Kind::threshold_present : Formula::Kind::threshold,
                         require_finite(setting<double>(settings, "level"), "the threshold", builder.real()),
                         full_scale(builder.output_type()) / builder.output_gain()});
          }};
}

}  // namespace clfilter::detail
