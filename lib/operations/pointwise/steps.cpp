// The descriptors of the steps that are an expression on each sample.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/calibrated.hpp"

namespace clfilter::detail {
namespace {

void add_step_expression(GraphBuilder& builder, const char* name, const Settings& settings,
                         const Expression& expression, std::optional<ImageNumber> second = {}) {
  add_expression(builder, name, keeping_alpha(builder, alpha_in(settings), expression), second,
                 builder.result_type(builder.real()));
}

/// The samples, counted from the one whose physical value is 0.
Expression from_zero(double zero) {
  return zero != 0 ? multiply_add(first_sample(), 1, -zero) : first_sample();
}

/// Brings samples to a scale on which they can be multiplied.
Expression as_factor(const GraphBuilder& builder, const Meaning& meaning, const char* name) {
  return meaning.is_mask ? mask_as_share(builder, first_sample()) : from_zero(zero_level(meaning, name));
}

void plan_by_number(GraphBuilder& builder, const char* name, const Settings& settings, Operator operation,
                    double number) {
  const bool divides = operation == Operator::divide;
  Meaning& meaning = builder.meaning;
  const Expression own = meaning.is_mask && !divides ? as_factor(builder, meaning, name) : first_sample();
  add_step_expression(builder, name, settings, Expression(operation, {own, number}));
  meaning.is_mask = false;
  meaning = divides && number == 0 ? meaning.after({Levels::replaces})
                                   : meaning.weighted(divides ? 1 / number : number, 0, 0);
}

void plan_by_image(GraphBuilder& builder, const char* name, const Settings& settings, const char* parameter,
                   Operator operation) {
  const bool divides = operation == Operator::divide;
  const Meaning first = builder.meaning;
  const Meaning second = builder.meaning_of(parameter);
  ImageNumber other = second_image(builder, name, parameter);
  if (const Expression factor = as_factor(builder, second, name); !factor.is_identity()) {
    other = beside(builder, other, [&] {
      add_expression(builder, name, keeping_alpha(builder, alpha_in(settings), factor), {}, builder.real());
    });
  }
  if (alpha_in(settings) != Alpha::separate) other = with_hidden_as(builder, other, 1);
  // The product of two masks is one, and so stays at full scale.
  const Expression own = first.is_mask && second.is_mask ? first_sample() : as_factor(builder, first, name);
  Expression expression(operation, {own, second_sample()});

  // Under a plain factor the samples keep their scale, and are counted from where they were.
  const bool keeps_first = second.is_mask || (second.calibration.empty() && !first.calibration.empty());
  const bool keeps_second = !divides && !keeps_first &&
                            (first.is_mask || (first.calibration.empty() && !second.calibration.empty()));
  Meaning result =
      first.after({Levels::stretches}).calibrated(calibration_of_product(first, second, divides));
  if (keeps_first || keeps_second) {
    result = keeps_first ? first : second;
    if (const double zero = zero_level(result, name); zero != 0)
      expression = multiply_add(expression, 1, zero);
  }
  result.has_many_zeros = first.has_many_zeros || second.has_many_zeros;
  result.is_ratio = divides && !second.is_mask && first.comes_from_integers && second.comes_from_integers;
  if (!divides && !first.is_mask && !second.is_mask && second.comes_from_integers)
    builder.expect_clipping(true);
  add_step_expression(builder, name, settings, expression, other);
  hide_gaps_of_map(builder, alpha_in(settings), other, second);
  builder.meaning = result;
}

void add_binary(GraphBuilder& builder, const char* name, const Settings& settings, const char* parameter,
                Operator operation) {
  const auto* number = std::get_if<double>(&settings.at(parameter));
  if (number == nullptr) return plan_by_image(builder, name, settings, parameter, operation);
  plan_by_number(builder, name, settings, operation,
                 require_finite(*number, cat("the ", parameter), builder.real()));
}

void plan_abs(GraphBuilder& builder, const Settings& settings) {
  Meaning& meaning = builder.meaning;
  const double zero = zero_level(meaning, "abs");
  add_step_expression(builder, "abs", settings, Expression(Operator::absolute, {from_zero(zero)}));
  meaning.has_input_levels = meaning.has_input_levels && zero == 0;
  for (Calibration& channel : meaning.calibration) channel = {std::abs(channel.scale), 0, channel.unit};
  meaning = meaning.calibrated(meaning.calibration);
}

void plan_sqrt(GraphBuilder& builder, const Settings& settings) {
  const Meaning before = builder.meaning;
  const double zero = zero_level(before, "sqrt");
  const double sign = before.calibration_of(0).scale < 0 ? -1 : 1;
  const Expression rising = sign < 0 ? multiply_add(first_sample(), -1, zero) : from_zero(zero);
  add_step_expression(builder, "sqrt", settings, Expression(Operator::square_root, {rising}));
  std::vector<Calibration> roots;
  for (const Calibration& channel : before.calibration) roots.push_back({std::sqrt(std::abs(channel.scale))});
  builder.meaning = before.after({Levels::stretches}).calibrated(roots);
  builder.meaning.is_ratio = before.is_ratio;
  builder.meaning.has_many_zeros = before.has_many_zeros;
}

Descriptor describe_binary(const char* name, const char* summary, const char* parameter,
                           decltype(Descriptor::plan) plan) {
  const auto by_image = [parameter](const Operand& other) { return Settings{{parameter, other}}; };
  return {{.name = name,
           .option = option_for(name),
           .summary = summary,
           .effect = {Levels::computes},
           .uses_scale = true,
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
           .summary = "Take the absolute value of each sample",
           .effect = {Levels::computes},
           .uses_scale = true,
           .options = {alpha_option()},
           .checks = {{"plain", with({}), float_first()}}},
          plan_abs};
}

Descriptor describe_multiply() {
  return describe_binary("multiply", "Multiply by a second image or a number", "factor",
                         [](GraphBuilder& builder, const Settings& settings) {
                           add_binary(builder, "multiply", settings, "factor", Operator::multiply);
                         });
}

Descriptor describe_divide() {
  return describe_binary("divide", "Divide by a second image or a number", "divisor",
                         [](GraphBuilder& builder, const Settings& settings) {
                           add_binary(builder, "divide", settings, "divisor", Operator::divide);
                         });
}

Descriptor describe_sqrt() {
  return {{.name = "sqrt",
           .option = "--sqrt",
           .summary = "Take the square root of each sample",
           .effect = {Levels::computes},
           .uses_scale = true,
           .options = {alpha_option()},
           .checks = {{"plain", with({}), {layout(SampleType::f32, 1), layout(SampleType::f64, 1)}}}},
          plan_sqrt};
}

}  // namespace clfilter::detail
