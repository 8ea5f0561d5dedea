#include "operations/colour/light.hpp"

#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {

// IEC 61966-2-1 has the numbers. Each keeps white exactly.

Expression as_linear_light(const Expression& value, double white) {
  const Expression curve =
      exponential_of(logarithm_of(multiply_add(value, 1 / (1.055 * white), 0.055 / 1.055)) * 2.4) * white;
  return choose(is_at_most(value, 0.04045 * white), value * (1 / 12.92),
                choose(is_equal(value, white), value, curve));
}

Expression as_srgb(const Expression& value, double white) {
  const Expression curve = multiply_add(exponential_of(logarithm_of(value * (1 / white)) * (1 / 2.4)),
                                        1.055 * white, -0.055 * white);
  return choose(is_at_most(value, 0.0031308 * white), value * 12.92,
                choose(is_equal(value, white), value, curve));
}

double white_of(const GraphBuilder& builder) {
  return builder.meaning.is_on_output_scale ? builder.full_output()
                                            : full_scale(builder.pipeline_input().type);
}

void decode_light(GraphBuilder& builder, SampleType type, const Meaning& meaning) {
  if (meaning.are_classes || !meaning.calibration.empty())
    throw InvalidArgument(
        Message() << Mention{"linear"}
                  << cat(" is for pictures in sRGB, but these samples ",
                         meaning.are_classes ? "are classes" : "have a scale and an offset"));
  add_expression(builder, "linear light",
                 keeping_alpha(builder, Alpha::keep, as_linear_light(first_sample(), full_scale(type))), {},
                 builder.real());
}

Descriptor describe_linear() {
  return {
      .operation = {.name = "linear", .option = "", .summary = "", .effect = {Levels::keeps}},
      .plan = [](GraphBuilder& builder,
                 const Settings&) { decode_light(builder, builder.pipeline_input().type, builder.meaning); },
      .role = Descriptor::Role::decodes};
}

}  // namespace clfilter::detail
