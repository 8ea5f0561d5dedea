// Adds the primitives of gradients to a plan. Each works on the result so far, and needs whole frames.
#pragma once

#include "graph/builder.hpp"
#include "primitives/gradient/gathering.hpp"
#include "primitives/gradient/taps.hpp"
#include "primitives/window.hpp"

namespace clfilter::detail {

/// A size along each of X, Y and Z.
using Sides = std::array<Index, filtered_axes>;

Sides sides_of_shape(const Shape& shape);
Sides sides_of_window(Window window);
Offset offset_of(Anchor anchor);

/// `line_for(axis)` gives each axis's table.
void add_gathering(GraphBuilder& builder, const std::function<GatheredLine(std::size_t)>& line_for,
                   SampleType type);

/// Gives an image of these sides that is 0 but for a copy of `count` pixels along each axis, which start at
/// `from` in the result so far and at `to` in the new image.
void add_placing(GraphBuilder& builder, const Sides& sides, const Offset& from, const Offset& to,
                 const Sides& count, SampleType type);

void add_taps(GraphBuilder& builder, TapWork work, ImageNumber second, const Sides& sides, SampleType type);

/// From the gradient of a sum's result to that of its weights. `image` is what was summed.
void add_gradient_of_weights(GraphBuilder& builder, ImageNumber image, const Neighbourhood& around,
                             SampleType type);

}  // namespace clfilter::detail
