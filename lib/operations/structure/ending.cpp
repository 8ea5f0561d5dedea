#include "operations/structure/ending.hpp"

#include <clfilter/error.hpp>

#include "operations/alpha/hiding.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// Gives the formula from the result's samples to the output's, and brings the calibration in line with it.
Formula take_change_of_levels(GraphBuilder& builder) {
  Meaning& meaning = builder.meaning;
  Formula change{Formula::Kind::affine, builder.output_gain()};
  if (meaning.floats_are_physical && !is_integer(builder.output_type())) {
    const Calibration physical = meaning.calibration_of(0);
    change = {Formula::Kind::affine, physical.scale, physical.offset};
  }
  for (Calibration& channel : meaning.calibration) {
    channel.scale /= change.a;
    channel.offset -= change.b * channel.scale;
  }
  meaning = meaning.calibrated(meaning.calibration);
  meaning.has_input_levels = meaning.has_input_levels && change.a == 1 && change.b == 0;
  return change;
}

/// The formulas that take NaN to the output's marker, and keep all other results away from that.
Formulas writing_missing(GraphBuilder& builder) {
  const GraphBuilder::Missing& missing = *builder.missing;
  const SampleType out = builder.output_type();
  if (out != builder.stored_output_type())
    return {{Formula::Kind::round_between, lowest_of(out), full_scale(out)}};
  const double wanted =
      missing.out_value ? chosen_marker(out, *missing.out_value) : missing.value * builder.output_gain();
  if (std::isnan(wanted) && !is_integer(out)) return {};
  // From u16 to u8 the value is rounded like every sample.
  const bool is_held = !std::isnan(marker_in(out, builder.output_gain() < 1 ? std::round(wanted) : wanted));
  if (!is_held && !missing.may_occur) return {};
  const double marker = nearest_in(out, wanted);
  if (!is_held)
    builder.warn(Message(cat(to_string(out), " cannot hold ", missing.value,
                             ", so any missing samples become ", marker, "; "))
                 << Mention{"out_nodata"} << " chooses another value");
  const Formula replacement{Formula::Kind::replace_missing, marker};
  // True and false leave no value to spare.
  if (out == SampleType::boolean) return {replacement};
  const auto [below, above] = BesideMarker(out, marker);
  return {{Formula::Kind::step_aside, below, above}, replacement};
}

}  // namespace

double chosen_marker(SampleType type, double value) {
  if (std::isnan(value) && !is_integer(type)) return value;
  if (const double marker = marker_in(type, value); !std::isnan(marker)) return marker;
  throw InvalidArgument(
      Message() << Mention{"out_nodata"}
                << cat(": ", to_string(type), " cannot hold ", value, "; choose another value, or another ")
                << Mention{"type"});
}

void add_ending(GraphBuilder& builder) {
  const SampleType out = builder.stored_output_type();
  if (builder.meaning.is_ratio && is_integer(builder.output_type()))
    builder.warn(Message(cat("the ratio of two images is rounded to whole numbers, as ",
                             to_string(builder.output_type()), "; to keep its fractions, give "))
                 << Mention{"type", "f32"});
  const Formula change = take_change_of_levels(builder);
  const double alpha_gain = builder.meaning.has_new_alpha ? builder.output_gain()
                                                          : full_scale(builder.output_type()) /
                                                                full_scale(builder.pipeline_input().type);
  Formulas formulas;
  if (builder.shape().alpha && (alpha_gain != change.a || change.b != 0)) {
    add_alpha_work(builder, {AlphaWork::Action::scale, change.a, change.b, alpha_gain},
                   builder.missing ? builder.real() : out);
  } else if (change.b != 0 || (change.a != 1 && builder.missing)) {
    formulas.push_back(change);
  } else if (change.a != 1) {
    builder.converted(builder.current(), out, change.a);
  }
  if (builder.missing) {
    if (!formulas.empty()) add_formulas(builder, "convert", std::exchange(formulas, {}), {}, builder.real());
    formulas = keeping_alpha(builder, Alpha::keep, writing_missing(builder));
    // The last step is then the last to work, and can round its own results.
    if (formulas.empty() && out != builder.real()) builder.join_last({}, {}, out);
  }
  if (!formulas.empty())
    add_formulas(builder, builder.missing ? "write missing" : "convert", formulas, {}, out);
  builder.converted(builder.current(), out);
}

}  // namespace clfilter::detail
