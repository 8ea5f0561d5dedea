#include "operations/pointwise/adding.hpp"

#include <clfilter/error.hpp>

#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/colour/light.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/pointwise/filters.hpp"
#include "primitives/expression.hpp"

namespace clfilter::detail {
namespace {

/// Copies the part of an image that a window has left under the border `valid`. Unlike a crop, it keeps step
/// with the bands of that window.
class Trim final : public Filter {
 public:
  Trim(Anchor corner, const PerAxis<std::size_t>& shrink)
      : Filter({.name = "crop",
                .halo = {.edge = Halo::Edge::bounded, .shrink = shrink, .origin = along_axes(corner)}}),
        corner_(corner) {}

  void run(const FilterCall& call) const override {
    copy_plane(call.lowering, part_from(call.in(), corner_, call.out.shape), call.out);
  }

 private:
  Anchor corner_;
};

/// Its first input, with the rim of its second.
class Rim final : public Filter {
 public:
  Rim(const Neighbourhood& around, SampleType real)
      : Filter({.name = "rim", .halo = around.halo()}), around_(around), real_(real) {}

  void run(const FilterCall& call) const override {
    convert(call.lowering, real_, call.in(), call.out);
    keep_rim(call.lowering, real_, around_, call.inputs[1], call.out);
  }

 private:
  Neighbourhood around_;
  SampleType real_;
};

/// Without the type, which is that of floats where samples may be missing.
std::string sizes_of(const Shape& shape) {
  std::string text = to_string(shape);
  const std::string type = cat(" ", to_string(shape.type));
  return text.erase(text.find(type), type.size());
}

}  // namespace

void add_expression(GraphBuilder& builder, const char* name, const Expression& expression,
                    std::optional<ImageNumber> second, SampleType type) {
  std::vector<ImageNumber> inputs{builder.current()};
  if (second) inputs.push_back(*second);
  add_pointwise(builder, name, expression, inputs, builder.shape().channels, builder.shape().alpha, type);
}

void add_pointwise(GraphBuilder& builder, const char* name, const Expression& expression,
                   const std::vector<ImageNumber>& inputs, int channels, bool alpha, SampleType type) {
  builder.go_on_from(inputs[0]);
  const Shape first = builder.shape();
  const bool keeps_layout = first.channels == channels && first.alpha == alpha;
  if (keeps_layout && expression.is_identity() && first.type == type) return;
  std::vector<int> all_channels(inputs.size() + 1, channels);
  std::ranges::transform(inputs, all_channels.begin(),
                         [&](ImageNumber input) { return builder.shape_of(input).channels; });
  if (keeps_layout && inputs.size() <= 2 && is_samplewise(expression, all_channels) &&
      builder.join_last(expression, inputs.size() > 1 ? std::optional(inputs[1]) : std::nullopt, type))
    return;
  builder.add(make_pointwise(name, builder.real(), expression, all_channels, alpha), inputs, type);
  builder.set_gradient_rule(rule_for_expression(expression, all_channels));
}

Expression keeping_alpha(const GraphBuilder& builder, Alpha alpha, const Expression& expression,
                         const Expression& for_alpha) {
  if (!heeds_alpha(builder, alpha) || (expression.is_identity() && for_alpha.is_identity()))
    return expression;
  return choose(is_equal(Expression(Operator::channel), builder.shape().channels - 1), for_alpha, expression);
}

Expression mask_as_share(const GraphBuilder& builder, const Expression& mask) {
  const double yes = builder.full_output();
  return yes == 1 ? mask : choose(is_equal(mask, yes), Expression(Operator::one), mask * (1 / yes));
}

ImageNumber marked(GraphBuilder& builder, ImageNumber image) {
  if (!builder.missing || !builder.is_given(image)) return image;
  const SampleType type = builder.shape_of(image).type;
  const double marker = marker_in(type, builder.missing->value);
  builder.missing->may_occur |= !is_integer(type) || !std::isnan(marker);
  if (std::isnan(marker)) return image;
  builder.widen_for(image);
  return beside(builder, image, [&] {
    add_expression(builder, "find missing",
                   keeping_alpha(builder, Alpha::keep, nan_where_equal(first_sample(), marker)), {},
                   builder.real());
  });
}

ImageNumber as_steps_take(GraphBuilder& builder, std::string_view parameter, std::size_t index) {
  const ImageNumber image = builder.image(parameter, index);
  if (!builder.is_linear || !builder.is_given(image)) return marked(builder, image);
  const Meaning& meaning = builder.meaning_of(parameter, index);
  return beside(builder, marked(builder, image),
                [&] { decode_light(builder, meaning.own_integers.value_or(builder.real()), meaning); });
}

ImageNumber second_image(GraphBuilder& builder, const char* operation, std::string_view parameter,
                         std::size_t index) {
  const ImageNumber image = builder.image(parameter, index);
  const Shape first = builder.shape();
  if (const Shape& second = builder.shape_of(image); !has_same_size(first, second)) {
    throw InvalidArgument(
        cat(operation,
            " needs two images of one width, height and channel count, and with the same slices and "
            "frames, but they are ",
            sizes_of(first), " and ", sizes_of(second)));
  }
  return as_steps_take(builder, parameter, index);
}

ImageNumber with_hidden_as(GraphBuilder& builder, ImageNumber image, double colour) {
  if (!builder.shape_of(image).alpha) return image;
  builder.widen_for(image);
  return beside(builder, image, [&] { hide_colours(builder, colour); });
}

ImageNumber part_under(GraphBuilder& builder, ImageNumber image, Anchor corner) {
  const Shape whole = builder.shape_of(image);
  const Shape part = builder.shape();
  if (has_same_size(whole, part)) return image;
  const PerAxis<std::size_t> shrink{whole.width - part.width, whole.height - part.height,
                                    whole.depth - part.depth};
  return beside(builder, image, [&] {
    builder.add(std::make_shared<Trim>(corner, shrink), whole.type);
    builder.set_gradient_rule(rule_for_part(corner));
  });
}

void keep_rim_of(GraphBuilder& builder, ImageNumber before, Window window, const Border& border,
                 std::optional<Anchor> anchor) {
  if (border.mode() != Border::keep) return;
  const Neighbourhood around = Neighbourhood::of(window, anchor, border);
  builder.add(std::make_shared<Rim>(around, builder.real()), {builder.current(), before}, builder.real());
  builder.set_gradient_rule(rule_for_rim(around));
}

void keep_missing(GraphBuilder& builder, ImageNumber before, Anchor corner) {
  if (!builder.missing || builder.missing->fill || is_integer(builder.shape_of(before).type)) return;
  add_expression(builder, "keep missing", choose(is_nan(second_sample()), not_a_number(), first_sample()),
                 part_under(builder, before, corner), builder.real());
}

}  // namespace clfilter::detail
