// The descriptors of erode and dilate, and of the steps that are made of them.

#include "methods/common/window.hpp"
#include "methods/tables.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/common/one_line.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

class ExtremeFilter final : public Filter {
 public:
  ExtremeFilter(const char* name, const Extreme& extreme, std::optional<Expression> ending = {})
      : Filter({.name = name,
                .halo = extreme.around.halo(extreme.footprint.anchor()),
                .scratch = extreme.scratch_planes() + (ending ? 1 : 0)}),
        extreme_(extreme),
        ending_(std::move(ending)) {}

  /// It is asked only if its samples are reals.
  std::shared_ptr<const Filter> followed_by(const Expression& more) const override {
    const Border::Mode border = extreme_.around.border.mode();
    if (!extreme_.takes_ending() || border == Border::keep || border == Border::valid) return nullptr;
    const Expression joined = more.after(ending_.value_or(first_sample()));
    return joined.is_short() ? std::make_shared<ExtremeFilter>(properties.name, extreme_, joined) : nullptr;
  }

  void run(const FilterCall& call) const override {
    const Plane& in = call.in();
    if (ending_) {
      const Ending ending{*ending_, call.inputs.size() > 1 ? std::optional(call.inputs[1]) : std::nullopt};
      return emit_extreme(call.lowering, extreme_, in, call.out, &ending);
    }
    if (!is_all_rim(extreme_.around, in.shape)) emit_extreme(call.lowering, extreme_, in, call.out);
    keep_rim(call.lowering, call.lowering.carrier_of(in.shape.type), extreme_.around, in, call.out);
  }

 private:
  Extreme extreme_;
  std::optional<Expression> ending_;
};

/// Whether each step towards the anchor, along any axis, leads from a pixel of the footprint to another. The
/// border `clamp` then only repeats pixels that the window holds anyway.
bool holds_paths_to_anchor(const Footprint& footprint) {
  if (footprint.is_rectangle()) return true;
  const Anchor anchor = footprint.anchor();
  std::map<std::pair<int, int>, Footprint::Chord> rows;
  for (const Footprint::Chord& chord : footprint.chords()) {
    const bool holds_anchor = chord.x <= anchor.x && anchor.x < chord.x + chord.length;
    if (!holds_anchor) return false;
    rows[{chord.y, chord.z}] = chord;
  }
  const auto towards = [](int from, int to) { return from + (from < to ? 1 : from > to ? -1 : 0); };
  return std::ranges::all_of(rows, [&](const auto& row) {
    const Footprint::Chord& chord = row.second;
    const auto is_covered_at = [&](int y, int z) {
      const auto next = rows.find({y, z});
      return next != rows.end() && next->second.x <= chord.x &&
             next->second.x + next->second.length >= chord.x + chord.length;
    };
    return is_covered_at(towards(chord.y, anchor.y), chord.z) &&
           is_covered_at(chord.y, towards(chord.z, anchor.z.value_or(0)));
  });
}

/// The sample that a minimum or a maximum passes over.
double neutral_sample(Fold::Kind kind, SampleType type) {
  if (!is_integer(type)) return NAN;
  return kind == Fold::Kind::minimum ? full_scale(type) : lowest_of(type);
}

void add_extreme(GraphBuilder& builder, Fold::Kind kind, const Footprint& footprint, Border border,
                 Alpha alpha) {
  const Window size = footprint.size();
  // A gradient has to find each result's tap, which is far cheaper along one axis at a time.
  if (builder.wants_gradient() && footprint.is_rectangle() &&
      area_of(size) > std::max(longest_side(size), 9) && !builder.missing && border.mode() != Border::keep) {
    const Neighbourhood whole{size, footprint.anchor(), border};
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      const Neighbourhood line = whole.along(axis);
      if (line.area() > 1)
        add_extreme(builder, kind, Footprint(line.window).with_anchor(line.anchor), border, alpha);
    }
    return;
  }
  const bool stays_inside = border.mode() == Border::ignore;
  if (stays_inside)
    border = holds_paths_to_anchor(footprint) ? Border::clamp
                                              : Border::constant(neutral_sample(kind, builder.shape().type));
  border = builder.admit(border);
  const char* name = kind == Fold::Kind::minimum ? "erode" : "dilate";
  const ImageNumber before = builder.current();
  const Shape in = builder.shape();
  const bool hides = heeds_alpha(builder, alpha);
  if (hides) hide_colours(builder, neutral_sample(kind, in.type));
  const std::optional<Footprint> on_line = extreme_for_line(footprint, border, in);
  const Footprint& pixels = on_line ? *on_line : footprint;
  const auto filter = std::make_shared<ExtremeFilter>(name, Extreme::under(kind, pixels, border));
  builder.add(on_line ? along_line(filter, in) : filter, in.type);
  builder.set_gradient_rule(rule_for_rank(kind, footprint, border, stays_inside));
  keep_missing(builder, before, footprint.anchor());
  if (hides) end_rank_with_alpha(builder, alpha, before, footprint.anchor());
}

/// The image of the setting "within". One channel serves all of the image's.
ImageNumber mask_in(GraphBuilder& builder) {
  const Shape shape = builder.shape();
  const ImageNumber mask = builder.image("within");
  if (const Shape& own = builder.shape_of(mask);
      Region::whole(own) != Region::whole(shape) || (own.channels != 1 && own.channels != shape.channels))
    throw InvalidArgument(
        Message() << Mention{"within"}
                  << cat(": the mask is ", to_string(own), ", but the image ", to_string(shape)));
  return marked(builder, mask);
}

/// Gives the result so far the samples of `before` wherever the mask is 0 or missing.
void keep_outside(GraphBuilder& builder, ImageNumber mask, ImageNumber before) {
  const Shape shape = builder.shape_of(before);
  const int mask_channels = builder.shape_of(mask).channels;
  const Expression flag = Expression::sample(2, mask_channels == shape.channels ? own_channel : 0);
  const Expression is_inside = is_less(Expression(Operator::zero), Expression(Operator::absolute, {flag}));
  add_pointwise(builder, "within", choose(is_inside, first_sample(), second_sample()),
                {builder.current(), before, mask}, shape.channels, shape.alpha, shape.type);
}

template <Fold::Kind kind>
void plan_extreme(GraphBuilder& builder, const Settings& settings) {
  const Footprint footprint = footprint_for(builder, settings);
  const auto& border = setting<Border>(settings, "border");
  const Alpha alpha = alpha_in(settings);
  const auto iterations = setting<std::int64_t>(settings, "iterations");
  if (iterations == 1 && !settings.contains("within"))
    return add_extreme(builder, kind, footprint, border, alpha);
  if (border.mode() == Border::valid)
    throw InvalidArgument(Message("the border 'valid' changes the image's size, and so cannot go with ")
                          << Mention{iterations != 1 ? "iterations" : "within"});

  const std::optional<ImageNumber> mask =
      settings.contains("within") ? std::optional(mask_in(builder)) : std::nullopt;
  if (border.mode() != Border::ignore)
    static_cast<void>(builder.admit(border));  // So that all rounds have one type.
  if (mask) builder.keep_for_later(*mask);
  builder.repeat(iterations > 0 ? std::optional(iterations) : std::nullopt, [&] {
    const ImageNumber before = builder.current();
    add_extreme(builder, kind, footprint, border, alpha);
    if (mask) keep_outside(builder, *mask, before);
  });
}

/// An opening or a closing.
void add_both(GraphBuilder& builder, const Settings& settings, bool opens, Alpha alpha) {
  using enum Fold::Kind;
  const Footprint footprint = footprint_for(builder, settings);
  const auto& border = setting<Border>(settings, "border");
  add_extreme(builder, opens ? minimum : maximum, footprint, border, alpha);
  add_extreme(builder, opens ? maximum : minimum, footprint.flipped(), border, alpha);
}

template <bool opens>
void plan_both(GraphBuilder& builder, const Settings& settings) {
  add_both(builder, settings, opens, alpha_in(settings));
}

/// What the opening takes from an image, or the closing adds to it.
template <bool is_top>
void plan_hat(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber image = builder.current();
  const Window size = footprint_for(builder, settings).size();
  add_both(builder, settings, is_top, alpha_in(settings) == Alpha::separate ? Alpha::separate : Alpha::keep);
  const Expression difference = is_top ? weighted_pair(-1, 1) : weighted_pair(1, -1);
  add_expression(builder, is_top ? "top-hat" : "black-hat",
                 keeping_alpha(builder, alpha_in(settings), difference, second_sample()),
                 part_under(builder, image, {size.width - 1, size.height - 1, size.depth - 1}),
                 builder.result_type(builder.real()));
}

Descriptor as_hat(Descriptor descriptor) {
  descriptor.operation.effect = {Levels::differences};
  return descriptor;
}

Descriptor repeatable(Descriptor descriptor) {
  std::vector<Parameter>& options = descriptor.operation.options;
  options.push_back({"iterations", Kind::count, "N",
                     "How many times to erode or dilate. With 0, it repeats until nothing changes", "1"});
  options.push_back({"within", Kind::image, "MASK", "Work only where this image is not 0"});
  return descriptor;
}

Descriptor describe_extreme(const char* name, const char* summary, decltype(Descriptor::plan) plan,
                            std::vector<Example> checks) {
  return {{.name = name,
           .option = option_for(name),
           .summary = summary,
           .effect = {Levels::picks},
           .argument = footprint_argument(),
           .options = {border_option("ignore"), anchor_option(), alpha_option()},
           .checks = std::move(checks)},
          plan,
          [](const Settings& settings) { footprint_in(settings); }};
}

}  // namespace

Descriptor describe_erode() {
  using enum SampleType;
  Descriptor erode = describe_extreme("erode", "Shrink bright areas, by the minimum of each window",
                                      plan_extreme<Fold::Kind::minimum>,
                                      {{"5x4", with({{"size", "5x4"}}), rgb_first()},
                                       {"disk", with({{"size", "disk:6"}}), {layout(u16, 2), layout(f32, 1)}},
                                       {"middling", with({{"size", "19x22"}}), {layout(f32, 1)}},
                                       {"doubles", with({{"size", "11x35"}}), {layout(f64, 2)}},
                                       {"long", with({{"size", "300x41"}}), {layout(u8, 3)}},
                                       {"ball", with({{"size", "ball:2"}}), {volume_layout(u16)}},
                                       {"large-ball", with({{"size", "ball:4"}}), {volume_layout(i16)}}});
  erode.operation.trials = {
      {.name = "15", .settings = with({{"size", "15"}}), .layouts = {layout(u8, 1)}, .rarity = 1}};
  return repeatable(erode);
}

Descriptor describe_dilate() {
  const auto until_stable = [](const Operand& mask) {
    return Settings{{"size", "cross:1"}, {"iterations", "0"}, {"within", mask}};
  };
  return repeatable(describe_extreme(
      "dilate", "Grow bright areas, by the maximum of each window", plan_extreme<Fold::Kind::maximum>,
      {{"2x5", with({{"size", "2x5"}}), float_first()},
       {"uneven", with({{"size", "[1 0 0 1 1; 0 0 0 0 0; 0 1 1 1 0]"}}), {layout(SampleType::f64, 3)}},
       {"until-stable", until_stable, {layout(SampleType::boolean, 1)}}}));
}

Descriptor describe_open() {
  return describe_extreme(
      "open", "Remove bright details that are smaller than the window, by eroding and then dilating",
      plan_both<true>, {{"uneven", with({{"size", "[1 1 0; 0 1 1]"}}), {layout(SampleType::f32, 1)}}});
}

Descriptor describe_top_hat() {
  return as_hat(describe_extreme(
      "top_hat", "Remove an uneven background from bright details, by subtracting the opening",
      plan_hat<true>, {{"disk", with({{"size", "disk:6"}}), {layout(SampleType::u16, 2, true)}}}));
}

Descriptor describe_black_hat() {
  return as_hat(describe_extreme(
      "black_hat", "Remove an uneven background from dark details, by subtracting the image from its closing",
      plan_hat<false>,
      {with_missing({"missing", with({{"size", "diamond:3"}}), {layout(SampleType::f32, 1)}})}));
}

Descriptor describe_close() {
  return describe_extreme(
      "close", "Fill dark details that are smaller than the window, by dilating and then eroding",
      plan_both<false>, {{"diamond", with({{"size", "diamond:3"}}), {layout(SampleType::f32, 1)}}});
}

}  // namespace clfilter::detail
