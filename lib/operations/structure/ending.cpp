#include "operations/structure/ending.hpp"

#include <clfilter/error.hpp>

#include "operations/alpha/hiding.hpp"
#include "operations/colour/light.hpp"
#include "operations/objects/planning.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// Gives the scale and the offset from the result's samples to the output's, and brings the calibration in
/// line.
Calibration take_change_of_levels(GraphBuilder& builder) {
  Meaning& meaning = builder.meaning;
  Calibration change{builder.output_gain()};
  if (meaning.floats_are_physical && !is_integer(builder.output_type())) change = meaning.calibration_of(0);
  for (Calibration& channel : meaning.calibration) {
    channel.scale /= change.scale;
    channel.offset -= change.offset * channel.scale;
  }
  meaning = meaning.calibrated(meaning.calibration);
  meaning.has_input_levels = meaning.has_input_levels && change.scale == 1 && change.offset == 0;
  return change;
}

/// A value from `below` to `above` becomes the nearer of the two, but never one that is infinite.
Expression stepping_aside(const Expression& x, double lower, double upper) {
  const Expression below = lower;
  const Expression above = upper;
  const Expression nearer = std::isinf(upper) ? below : choose(is_less(x - below, above - x), below, above);
  return choose(both(is_at_most(below, x), is_at_most(x, above)), nearer, x);
}

/// Takes NaN to the output's marker, and keeps all other results away from that.
Expression writing_missing(GraphBuilder& builder) {
  Expression x = first_sample();
  const GraphBuilder::Missing& missing = *builder.missing;
  const SampleType out = builder.output_type();
  if (out != builder.stored_output_type())
    return Expression(Operator::round_to_even,
                      {Expression(Operator::least,
                                  {Expression(Operator::greatest, {x, lowest_of(out)}), full_scale(out)})});
  const double wanted =
      missing.out_value ? chosen_marker(out, *missing.out_value) : missing.value * builder.output_gain();
  if (std::isnan(wanted) && !is_integer(out)) return x;
  // From u16 to u8 the value is rounded like every sample.
  const bool is_held = !std::isnan(marker_in(out, builder.output_gain() < 1 ? std::round(wanted) : wanted));
  if (!is_held && !missing.may_occur) return x;
  const double marker = nearest_in(out, wanted);
  if (!is_held)
    builder.warn(Message(cat(to_string(out), " cannot hold ", missing.value,
                             ", so any missing samples become ", marker, "; "))
                 << Mention{"out_nodata"} << " chooses another value");
  // True and false leave no value to spare.
  if (out == SampleType::boolean) return choose(is_nan(x), marker, x);
  const auto [below, above] = BesideMarker(out, marker);
  return choose(is_nan(x), marker, stepping_aside(x, below, above));
}

/// Labels are neither scaled, nor moved aside for a marker, and must all fit.
void end_labels(GraphBuilder& builder) {
  const SampleType out = builder.stored_output_type();
  const SampleType meant = builder.output_type();
  if (!builder.missing || is_integer(builder.shape().type))
    return add_narrowing(builder, highest_label_in(meant), out);
  const std::optional<double> chosen = builder.missing->out_value;
  const double marker = chosen ? chosen_marker(out, *chosen) : marker_among_labels(out);
  add_narrowing(
      builder,
      marker >= 1 ? std::min(std::ceil(marker) - 1, highest_label_in(meant)) : highest_label_in(meant),
      builder.shape().type);
  add_expression(builder, "write missing", choose(is_nan(first_sample()), marker, first_sample()), {}, out);
}

}  // namespace

double marker_among_labels(SampleType type) {
  return !is_integer(type) ? NAN : lowest_of(type) < 0 ? -1 : full_scale(type);
}

double chosen_marker(SampleType type, double value) {
  if (std::isnan(value) && !is_integer(type)) return value;
  if (const double marker = marker_in(type, value); !std::isnan(marker)) return marker;
  throw InvalidArgument(
      Message() << Mention{"out_nodata"}
                << cat(": ", to_string(type), " cannot hold ", value, "; choose another value, or another ")
                << Mention{"type"});
}

void add_ending(GraphBuilder& builder) {
  builder.meaning.are_labels |= builder.meaning.may_be_labels;
  if (builder.meaning.are_labels) return end_labels(builder);
  builder.widen_for(builder.current());
  const SampleType out = builder.stored_output_type();
  if (builder.meaning.is_physical && is_integer(builder.output_type()) &&
      builder.output_type() == builder.pipeline_input().type)
    throw InvalidArgument(Message(cat("calc has worked on the physical values, which ",
                                      to_string(builder.output_type()), " would round or clip; give "))
                          << Mention{"type", "f32"} << ", or use round() in the expression");
  if (builder.meaning.is_ratio && is_integer(builder.output_type()))
    builder.warn(Message(cat("the ratio of two images is rounded to whole numbers, as ",
                             to_string(builder.output_type()), "; to keep its fractions, give "))
                 << Mention{"type", "f32"});
  if (builder.is_linear && !builder.meaning.is_distance)
    add_expression(builder, "sRGB",
                   keeping_alpha(builder, Alpha::keep, as_srgb(first_sample(), white_of(builder))), {},
                   builder.real());
  const Calibration change = take_change_of_levels(builder);
  const double alpha_gain = builder.meaning.has_new_alpha ? builder.output_gain()
                                                          : full_scale(builder.output_type()) /
                                                                full_scale(builder.pipeline_input().type);
  if (builder.shape().alpha && (alpha_gain != change.scale || change.offset != 0)) {
    add_alpha_work(builder, {AlphaWork::Action::scale, change.scale, change.offset, alpha_gain},
                   builder.missing ? builder.real() : out);
  } else if (change.offset != 0 || (change.scale != 1 && builder.missing)) {
    add_expression(builder, "convert", multiply_add(first_sample(), change.scale, change.offset), {},
                   builder.missing ? builder.real() : out);
  } else if (change.scale != 1) {
    builder.converted(builder.current(), out, change.scale);
  }
  if (builder.missing) {
    const Expression marking = keeping_alpha(builder, Alpha::keep, writing_missing(builder));
    if (!marking.is_identity()) add_expression(builder, "write missing", marking, {}, out);
    // Otherwise the last step is the last to work, and can round its own results.
    if (marking.is_identity() && out != builder.real()) builder.join_last(marking, {}, out);
  }
  if (builder.is_linear && builder.shape().type != out) builder.join_last(first_sample(), {}, out);
  builder.converted(builder.current(), out);
}

}  // namespace clfilter::detail
