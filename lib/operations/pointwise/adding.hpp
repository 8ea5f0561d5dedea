// How steps add expressions to a plan, and come by their second images.
#pragma once

#include "graph/builder.hpp"
#include "primitives/window.hpp"
#include "values/missing.hpp"

namespace clfilter::detail {

/// On the result so far, which is its input 0, and on a second image with the same channels. It joins the
/// node before it if it can. `name` is for reports.
void add_expression(GraphBuilder& builder, const char* name, const Expression& expression,
                    std::optional<ImageNumber> second, SampleType type);
/// Likewise on any images, for a result with so many channels.
void add_pointwise(GraphBuilder& builder, const char* name, const Expression& expression,
                   const std::vector<ImageNumber>& inputs, int channels, bool alpha, SampleType type);

/// The expression for colours, and `for_alpha` if the result so far has alpha that is not `separate`.
Expression keeping_alpha(const GraphBuilder& builder, Alpha alpha, const Expression& expression,
                         const Expression& for_alpha = first_sample());

/// a * x + b * y
inline Expression weighted_pair(double a, double b) {
  return multiply_add(b, second_sample(), a * first_sample());
}
/// A mask of the plan, as 0 or 1 and what lies between.
Expression mask_as_share(const GraphBuilder& builder, const Expression& mask);

// The next six leave the result so far as it is.

/// Gives what `add` makes of an image.
template <class Add>
ImageNumber beside(GraphBuilder& builder, ImageNumber image, Add&& add) {
  const ImageNumber so_far = builder.current();
  builder.go_on_from(image);
  add();
  const ImageNumber result = builder.current();
  builder.go_on_from(so_far);
  return result;
}
/// An image with its missing samples as NaN.
ImageNumber marked(GraphBuilder& builder, ImageNumber image);
/// The step's image for a parameter, marked, and in linear light if the pipeline is.
ImageNumber as_steps_take(GraphBuilder& builder, std::string_view parameter, std::size_t index = 0);

/// Likewise. Throws unless it has the size of the result so far.
ImageNumber second_image(GraphBuilder& builder, const char* operation, std::string_view parameter,
                         std::size_t index = 0);
/// A second image with this colour wherever its own alpha is 0.
ImageNumber with_hidden_as(GraphBuilder& builder, ImageNumber image, double colour);
/// The part of an image whose pixels lie under those of the result so far, from `corner` on. That is all of
/// it, unless the border `valid` has made the result smaller.
ImageNumber part_under(GraphBuilder& builder, ImageNumber image, Anchor corner);

/// Under `keep`, for a step of several parts: gives the result so far the pixels of `before` that have no
/// whole window.
void keep_rim_of(GraphBuilder& builder, ImageNumber before, Window window, const Border& border,
                 std::optional<Anchor> anchor = {});
/// Makes the result so far missing where `before` is, unless the pipeline fills missing samples or has none.
void keep_missing(GraphBuilder& builder, ImageNumber before, Anchor corner);

}  // namespace clfilter::detail
