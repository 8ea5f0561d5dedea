// The two steps that only gradients need. Neither has an option in the command.

#include "operations/common/declaring.hpp"
#include "operations/gradient/windows.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// A sum whose weights are an image. If it is turned, the first tap has the last weight.
struct LearnedSum {
  /// For taps that go forwards from a result, or with a `direction` of -1 back to it. `corner` is the anchor.
  TapWork work(std::vector<Offset> taps, const Border& border, Offset corner, int direction) const {
    const Sides sides = sides_of_window(around.window);
    for (std::size_t axis = 0; is_turned && axis < filtered_axes; ++axis)
      corner[axis] = static_cast<int>(sides[axis]) - 1 - corner[axis];
    return {TapWork::Kind::weigh, std::move(taps), border, corner, is_turned ? -direction : direction};
  }

  void operator()(GraphBuilder& builder, const BackwardCall& call) const {
    if (call.which == 0) {
      return back_through_window(
          builder, call, around, [&](const Sides& sides, const Offset& corner, SampleType type) {
            add_taps(builder, work(taps_back(around.window, corner), Border::zero, corner, -1),
                     call.inputs[1], sides, type);
          });
    }
    add_gradient_of_weights(builder, call.inputs[0], around, call.type);
    if (!is_turned) return;
    add_gathering(
        builder,
        [&](std::size_t axis) {
          const Index side = sides_of_window(around.window)[axis];
          std::vector<GatheredLine::Share> shares(side);
          for (Index k = 0; k < side; ++k) shares[k] = {k, side - 1 - k};
          return GatheredLine(side, shares);
        },
        call.type);
  }

  Neighbourhood around;
  bool is_turned;
};

void add_learned_sum(GraphBuilder& builder, const LearnedSum& sum, ImageNumber weights, SampleType type) {
  const Neighbourhood& around = sum.around;
  Sides sides = sides_of_shape(builder.shape());
  for (std::size_t axis = 0; axis < filtered_axes; ++axis)
    sides[axis] -= static_cast<Index>(around.halo().shrink[axis]);
  if (std::ranges::min(sides) < 1)
    throw InvalidArgument(cat("under the border 'valid', a window of ", size_as_text(around.window),
                              " leaves nothing of ", to_string(builder.shape())));
  add_taps(builder,
           sum.work(taps_of(around.window, around.anchor), around.border, offset_of(around.anchor), 1),
           weights, sides, type);
  builder.set_gradient_rule(sum);
}

void plan_learned_sum(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber weights = builder.image("weights");
  const Shape held = builder.shape_of(weights);
  const auto& border = setting<Border>(settings, "border");
  if (builder.missing || builder.shape().alpha || border.mode() == Border::ignore)
    throw InvalidArgument(
        "weights in a tensor take no alpha, no missing samples, and not the border 'ignore'");
  if (held.channels != 1 || held.frames != 1 || std::ranges::max(sides_of_shape(held)) > most_side)
    throw InvalidArgument(cat("weights have one channel and one frame, and sides of up to ", most_side));
  const Window window(static_cast<int>(held.width), static_cast<int>(held.height),
                      static_cast<int>(held.depth));
  builder.require_room_for(window);
  const Footprint whole(window);
  const Footprint placed =
      whole.with_anchor(optional_setting<Anchor>(settings, "anchor").value_or(whole.anchor()));
  const bool is_turned = setting<bool>(settings, "flip");
  const Anchor anchor = (is_turned ? placed.flipped() : placed).anchor();
  const bool keeps = border.mode() == Border::keep;
  const LearnedSum sum{Neighbourhood::of(window, anchor, keeps ? Border::zero : border), is_turned};

  const double scale = setting<double>(settings, "scale");
  const double offset = setting<double>(settings, "offset");
  const bool is_plain = scale == 1 && offset == 0;
  const auto steps = setting<std::int64_t>(settings, "steps");
  builder.require_few_rounds(steps);
  for (std::int64_t step = 1; step <= steps; ++step) {
    const ImageNumber before = builder.current();
    const bool is_last = step == steps && is_plain && !keeps;
    add_learned_sum(builder, sum, weights, is_last ? builder.result_type(builder.real()) : builder.real());
    if (!is_plain)
      add_expression(builder, "scale", multiply_add(first_sample(), scale, offset), {}, builder.real());
    keep_rim_of(builder, before, window, border, anchor);
  }
}

}  // namespace

Descriptor describe_learned_sum() {
  return {{.name = "learned_sum",
           .option = "",
           .summary = "",
           .effect = {Levels::computes},
           .argument = Parameter{"weights", Kind::image, "", ""},
           .options = {border_option(),
                       anchor_option(),
                       steps_option(),
                       {"flip", Kind::flag, "", ""},
                       {"scale", Kind::number, "", "", "1"},
                       {"offset", Kind::number, "", "", "0"}}},
          plan_learned_sum};
}

Descriptor describe_backward() {
  return {.operation = {.name = "backward",
                        .option = "",
                        .summary = "",
                        .argument = Parameter{"gradient", Kind::image, "", ""},
                        .options = {{"image", Kind::count, "", "", "0"}}},
          .plan = nullptr,
          .role = Descriptor::Role::goes_back};
}

}  // namespace clfilter::detail
