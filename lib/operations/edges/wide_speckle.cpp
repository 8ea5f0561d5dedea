#include "operations/edges/wide_speckle.hpp"

#include "operations/correlate/sum_filter.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/filters.hpp"

namespace clfilter::detail {
namespace {

/// The sum over each window of what `summand` makes of each sample. `outside` is what it makes of the
/// border's constant.
ImageNumber add_box_sum(GraphBuilder& builder, const SpeckleFilter& filter, const Expression& summand,
                        double outside, SampleType type) {
  const bool has_constant = filter.border.mode() == Border::zero || filter.border.mode() == Border::ignore;
  const Border border = has_constant ? Border::constant(outside) : filter.border;
  const Window size = filter.window.size();
  const Kernel box = Kernel::ones({size.width, size.height, size.depth}).with_anchor(filter.window.anchor());
  return beside(builder, builder.current(), [&] {
    add_expression(builder, filter.name, summand, {}, type);
    // No summand is NaN, and the sum of a box is not the result that might clip.
    const auto missing = std::exchange(builder.missing, std::nullopt);
    plan_sum(builder, box,
             {.name = filter.name,
              .border = border,
              .alpha = Alpha::separate,
              .ends_step = false,
              .may_clip = false});
    builder.missing = missing;
  });
}

}  // namespace

bool suits_box_sums(const SpeckleFilter& filter) {
  // Sums of floats give the variation to about 1e-6, which must be far below that of the speckle.
  const bool is_accurate = filter.speckle >= 1e-3 && !(std::abs(filter.border.value()) > 0x1p16);
  return is_accurate && is_wide_centred_box(filter.window);
}

void add_by_box_sums(GraphBuilder& builder, const SpeckleFilter& filter) {
  const SampleType real = builder.real();
  const Shape shape = builder.shape();
  const ImageNumber image = builder.current();
  builder.keep_for_later(image);
  const double constant = filter.border.mode() == Border::ignore ? NAN : filter.border.value();
  const double outside = std::isnan(constant) ? 0 : constant;
  const Expression x = is_integer(shape.type)
                           ? first_sample()
                           : choose(is_nan(first_sample()), Expression(Operator::zero), first_sample());

  std::vector<ImageNumber> inputs;
  const auto sum_of = [&](const Expression& summand, double of_constant, SampleType type) {
    inputs.push_back(add_box_sum(builder, filter, summand, of_constant, type));
    return Expression::sample(static_cast<int>(inputs.size()) - 1);
  };
  const Expression sum = sum_of(x, outside, is_integer(shape.type) ? shape.type : real);
  const Expression count =
      is_integer(shape.type) && !std::isnan(constant)
          ? Expression(static_cast<double>(filter.window.count()))
          : sum_of(is_equal(first_sample(), first_sample()), std::isnan(constant) ? 0 : 1, SampleType::u8);
  const auto squares_at = [&](double scale) {
    const Expression scaled = x * scale;
    return sum_of(scaled * scaled, outside * scale * outside * scale, real);
  };
  // A float's square needs twice the float's range, so small and large samples each have a sum of their own.
  const bool has_two_scales = !is_integer(shape.type) && real == SampleType::f32;
  Expression squares = squares_at(has_two_scales ? 0x1p40 : 1);
  Expression total = sum;
  if (has_two_scales) {
    const Expression are_small = is_finite(squares);
    squares = choose(are_small, squares, squares_at(0x1p-40));
    total = sum * choose(are_small, 0x1p40, 0x1p-40);
  }
  const Expression share = squares / total / total;

  builder.go_on_from(inputs[0]);
  inputs.push_back(part_under(builder, image, filter.window.anchor()));
  const Expression centre = Expression::sample(static_cast<int>(inputs.size()) - 1);
  const Expression one(Operator::one);
  const Expression mean = sum / count;
  const Expression variation =
      Expression(Operator::divide_by_positive, {multiply_add(share, count, -1) * count, count - one});
  const Expression gain =
      (one - Expression(Operator::divide_by_positive,
                        {filter.speckle, Expression(Operator::least, {variation, 0x1p60})})) *
      filter.factor;
  const Expression has_detail = both(is_less(filter.speckle, variation), is_finite(variation));
  const Expression without_centre = builder.fills_missing() ? mean : centre;
  const Expression result = choose(is_nan(centre), without_centre,
                                   choose(has_detail, multiply_add(gain, centre - mean, mean), mean));
  const bool has_rim = filter.border.mode() == Border::keep;
  builder.add(
      make_pointwise(filter.name, real, result, std::vector(inputs.size() + 1, shape.channels), shape.alpha),
      inputs, has_rim ? real : builder.result_type(real));
  keep_rim_of(builder, image, filter.window.size(), filter.border);
}

}  // namespace clfilter::detail
