// How steps keep the colour of hidden pixels out of their filters.
#pragma once

#include "graph/builder.hpp"
#include "primitives/alpha.hpp"

namespace clfilter::detail {

/// Whether the result so far has alpha that is more than another channel.
inline bool heeds_alpha(const GraphBuilder& builder, Alpha alpha) {
  return builder.shape().alpha && alpha != Alpha::separate;
}

/// On the result so far. `second` is for the actions that take one, and has the same size.
void add_alpha_work(GraphBuilder& builder, const AlphaWork& work, SampleType type,
                    std::optional<ImageNumber> second = {});

/// Gives the hidden pixels of the result so far a colour. That stays in its type if the type can hold it.
void hide_colours(GraphBuilder& builder, double colour);

/// Gives the result so far the alpha and the hidden colours of `before`. Under `valid`, its first pixel lies
/// at `corner` there.
void restore_hidden(GraphBuilder& builder, ImageNumber before, Anchor corner, SampleType type);

/// After arithmetic with a second image. If that is a map, its alpha marks gaps, and the result has them too.
void hide_gaps_of_map(GraphBuilder& builder, Alpha alpha, ImageNumber second, const Meaning& of_second);

/// Ends a rank filter on an image whose hidden colours were replaced. Under `keep` it restores them, and
/// alpha. Otherwise alpha has been ranked too, and only floats need a colour again where they are still
/// hidden.
void end_rank_with_alpha(GraphBuilder& builder, Alpha alpha, ImageNumber before, Anchor corner);

}  // namespace clfilter::detail
