// Maps a range of values, given or measured, to that of the output's type.

#include "methods/pointwise/expression.hpp"
#include "methods/pointwise/extent.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// The range that samples are mapped to.
struct Stretch {
  Expression from(double low, double high) const {
    // Halves keep the widest range finite.
    const Expression half = 0.5;
    const Expression start = Expression(low) * -0.5;
    return multiply_add(multiply_add(first_sample(), half, start) / multiply_add(high, half, start), length,
                        lowest);
  }

  double lowest, length;
};

class RescaleOwnRange final : public Filter {
 public:
  RescaleOwnRange(SampleType real, const Stretch& stretch, ImageNumber key)
      : Filter({.name = "rescale", .measures = Measures::always}),
        real_(real),
        stretch_(stretch),
        key_(key) {}

  Measurement measure(Lowering& lowering, const Plane& part, const Region&) const override {
    return measure_extent(lowering, real_, part).measurement();
  }

  Measurement merge(const Measurement& first, const Measurement& second) const override {
    Extent both = Extent::of(first);
    both.include(Extent::of(second));
    return both.measurement();
  }

  void run(const FilterCall& call) const override {
    const auto [low, high] = Extent::of(call.measured(key_));
    if (call.note)
      call.note(real_ == SampleType::f32
                    ? cat("range ", static_cast<float>(low), ",", static_cast<float>(high))
                    : cat("range ", low, ",", high));
    // An image of one value goes to the low end.
    const Expression stretched = stretch_.from(std::isfinite(low) ? low : 0, high > low ? high : INFINITY);
    emit_expression(call.lowering, {stretched, real_, call.inputs, call.out});
  }

 private:
  SampleType real_;
  Stretch stretch_;
  ImageNumber key_;
};

void plan_rescale(GraphBuilder& builder, const Settings& settings) {
  const SampleType out = builder.output_type();
  const double lowest = is_integer(out) ? lowest_of(out) : 0;
  const Alpha alpha = alpha_in(settings);
  const Stretch stretch{lowest, (full_scale(out) - lowest) / builder.output_gain()};
  builder.meaning.has_new_alpha |= alpha == Alpha::separate;
  const SampleType type = builder.result_type(builder.real());
  const auto* range = std::get_if<std::vector<double>>(&settings.at("range"));
  if (range == nullptr) {
    // Alpha and hidden colours are no part of the range.
    const ImageNumber before = builder.current();
    const bool hides = heeds_alpha(builder, alpha);
    if (hides) add_alpha_work(builder, {AlphaWork::Action::hide_with_alpha, NAN}, builder.real());
    builder.add(std::make_shared<RescaleOwnRange>(builder.real(), stretch, builder.next()),
                hides ? builder.real() : type);
    if (hides) restore_hidden(builder, before, {}, type);
    return;
  }
  const double low = require_finite((*range)[0], "the range", builder.real());
  const double high = require_finite((*range)[1], "the range", builder.real());
  if (marker_in(builder.real(), low) == marker_in(builder.real(), high))
    throw InvalidArgument(cat("the ends of the range to rescale are equal in ", to_string(builder.real())));
  add_expression(builder, "rescale", keeping_alpha(builder, alpha, stretch.from(low, high)), {}, type);
}

}  // namespace

Descriptor describe_rescale() {
  using enum SampleType;
  return {{.name = "rescale",
           .option = "--rescale",
           .summary = "Map a range, or with auto the image's own, to the output type's (0 to 1 for floats)",
           .effect = {Levels::stretches},
           .argument = Parameter{"range",
                                 Kind::pair,
                                 "LO,HI",
                                 "The values that become the two ends, or the word",
                                 "",
                                 {},
                                 {"auto"}},
           .options = {alpha_option()},
           .checks = {{"auto", with({{"range", "auto"}}), {layout(f32, 1), layout(u16, 2, true)}}}},
          plan_rescale};
}

}  // namespace clfilter::detail
