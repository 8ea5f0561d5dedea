// The gradients of sums and of ranks.

#include "operations/gradient/windows.hpp"

#include <clfilter/error.hpp>

#include "operations/correlate/sum_filter.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// From a line with `before` and `after` pixels of border to its `size` own ones.
GatheredLine folded_line(Index size, Index before, Index after, Border::Mode mode) {
  // Every border that repeats pixels takes them from within its own width of an end.
  const Index rim = std::max(before, after) + 1;
  const Region::Interval plain = size > 2 * rim
                                     ? Region::Interval{rim, static_cast<std::size_t>(size - 2 * rim)}
                                     : Region::Interval{0, 0};
  std::vector<GatheredLine::Share> shares;
  for (Index place = -before; place < size + after; ++place) {
    if (place == plain.begin) place += static_cast<Index>(plain.size);
    shares.push_back({remap(place, size, mode), place + before});
  }
  return {static_cast<std::size_t>(size), shares, plain, before};
}

/// Sets the result so far to 0 wherever a pixel has no whole window.
void clear_rim(GraphBuilder& builder, const Neighbourhood& around, SampleType type) {
  const Sides sides = sides_of_shape(builder.shape());
  Sides inner{};
  std::ranges::transform(sides, sides_of_window(around.window), inner.begin(),
                         [](Index side, Index window) { return std::max<Index>(side - window + 1, 0); });
  add_placing(builder, sides, offset_of(around.anchor), offset_of(around.anchor), inner, type);
}

/// The sum under the turned weights.
SpreadGradient spread_by_weights(GraphBuilder& builder, const Kernel& kernel, SumMethod method) {
  return [&builder, kernel, method](const Sides& sides, const Offset& corner, SampleType type) {
    const Sides own = sides_of_shape(builder.shape());
    if (sides != own) add_placing(builder, sides, {}, {}, own, builder.shape().type);
    const Kernel turned = kernel.with_offset(0).with_anchor({corner[0], corner[1], corner[2]}).flipped();
    plan_sum(builder, turned,
             {.name = "gradient of a sum",
              .border = Border::zero,
              .alpha = Alpha::separate,
              .method = method,
              .ends_step = false,
              .may_clip = false});
    add_expression(builder, "gradient of a sum", first_sample(), {}, type);
  };
}

/// Divides the gradient by the share of each window's weights that lies on samples which are there.
void divide_by_present_share(GraphBuilder& builder, const BackwardCall& call, const Kernel& kernel,
                             const Border& border) {
  const Expression none(Operator::zero);
  const bool has_constant = border.mode() == Border::zero;
  const ImageNumber shares = beside(builder, call.input(), [&] {
    add_expression(builder, "present", is_equal(first_sample(), first_sample()), {}, builder.real());
    plan_sum(builder, kernel.with_offset(0).with_scale(kernel.scale() / kernel.sum()),
             {.name = "present",
              .border = has_constant ? Border::constant(std::isnan(border.value()) ? 0 : 1) : border,
              .alpha = Alpha::separate,
              .ends_step = false,
              .may_clip = false});
  });
  add_expression(builder, "present", choose(is_nan(second_sample()), none, first_sample()), call.result,
                 builder.real());
  add_expression(builder, "present",
                 choose(is_less(none, second_sample()), first_sample() / second_sample(), none), shares,
                 builder.real());
}

}  // namespace

void back_through_window(GraphBuilder& builder, const BackwardCall& call, const Neighbourhood& around,
                         const SpreadGradient& spread) {
  const Sides sides = sides_of_shape(builder.shape_of(call.input()));
  const Offset anchor = offset_of(around.anchor);
  const Border::Mode mode = around.border.mode();
  if (mode == Border::zero || mode == Border::valid) return spread(sides, anchor, call.type);
  if (mode == Border::keep) {
    const ImageNumber whole = builder.current();
    clear_rim(builder, around, builder.shape().type);
    const ImageNumber inner = builder.current();
    builder.keep_for_later(inner);
    spread(sides, anchor, builder.real());
    const ImageNumber of_rim = beside(builder, whole, [&] {
      add_expression(builder, "rim", first_sample() - second_sample(), inner, builder.real());
    });
    return add_expression(builder, "rim", first_sample() + second_sample(), of_rim, call.type);
  }
  const Sides window = sides_of_window(around.window);
  Sides with_border{};
  std::ranges::transform(sides, window, with_border.begin(),
                         [](Index side, Index taps) { return side + taps - 1; });
  spread(with_border, {}, builder.real());
  add_gathering(
      builder,
      [&](std::size_t axis) {
        return window[axis] == 1
                   ? GatheredLine::unchanged(sides[axis])
                   : folded_line(sides[axis], anchor[axis], window[axis] - 1 - anchor[axis], mode);
      },
      call.type);
}

std::vector<Offset> taps_of(const Footprint& footprint, Anchor anchor) {
  constexpr std::int64_t most_taps = 1 << 20;
  if (footprint.count() > most_taps) throw InvalidArgument("a gradient takes windows of up to 2^20 pixels");
  std::vector<Offset> taps;
  for (const Footprint::Chord& chord : footprint.chords()) {
    for (int x = chord.x; x < chord.x + chord.length; ++x)
      taps.push_back({x - anchor.x, chord.y - anchor.y, chord.z - anchor.z.value_or(0)});
  }
  return taps;
}

std::vector<Offset> taps_back(const Footprint& footprint, const Offset& corner) {
  std::vector<Offset> taps = taps_of(footprint, {corner[0], corner[1], corner[2]});
  for (Offset& tap : taps) tap = {-tap[0], -tap[1], -tap[2]};
  return taps;
}

GradientRule rule_for_sum(const Kernel& kernel, const Border& border, SumMethod method, bool rescales) {
  return [=](GraphBuilder& builder, BackwardCall call) {
    const Neighbourhood around = Neighbourhood::of(kernel.size(), kernel.anchor(), border);
    const SpreadGradient spread = spread_by_weights(builder, kernel, method);
    if (!rescales) return back_through_window(builder, call, around, spread);
    const SampleType type = std::exchange(call.type, builder.real());
    // The rim under `keep` is only copied, and so the division comes after that has been set apart.
    back_through_window(builder, call, around,
                        [&](const Sides& sides, const Offset& corner, SampleType spread_type) {
                          divide_by_present_share(builder, call, kernel, border);
                          spread(sides, corner, spread_type);
                        });
    add_expression(builder, "present",
                   choose(is_nan(second_sample()), Expression(Operator::zero), first_sample()), call.input(),
                   type);
  };
}

GradientRule rule_for_rank(std::optional<Fold::Kind> kind, const Footprint& footprint, const Border& border,
                           bool stays_inside) {
  return [=](GraphBuilder& builder, const BackwardCall& call) {
    using enum TapWork::Kind;
    const Neighbourhood around = Neighbourhood::of(footprint.size(), footprint.anchor(),
                                                   stays_inside ? Border::constant(NAN) : border);
    const TapWork::Kind search = !kind                         ? find_equal
                                 : kind == Fold::Kind::maximum ? find_greatest
                                                               : find_least;
    // bf16 holds every whole number up to 256, and becomes a float by a shift.
    const SampleType numbers = footprint.count() <= 256 ? SampleType::bf16 : SampleType::f32;
    const ImageNumber found = beside(builder, call.input(), [&] {
      add_taps(builder, {search, taps_of(footprint, around.anchor), around.border},
               kind ? call.input() : call.result, sides_of_shape(builder.shape_of(call.result)), numbers);
    });
    back_through_window(builder, call, around,
                        [&](const Sides& sides, const Offset& corner, SampleType type) {
                          const ImageNumber gradient = builder.current();
                          builder.go_on_from(found);
                          add_taps(builder, {add_found, taps_back(footprint, corner), Border::constant(-1)},
                                   gradient, sides, type);
                        });
  };
}

GradientRule rule_for_rim(const Neighbourhood& around) {
  return [=](GraphBuilder& builder, const BackwardCall& call) {
    const ImageNumber whole = builder.current();
    clear_rim(builder, around, call.which == 0 ? call.type : builder.real());
    if (call.which == 1) add_expression(builder, "rim", second_sample() - first_sample(), whole, call.type);
  };
}

}  // namespace clfilter::detail
