// What the gradients of all windows share: the way back through the border.
#pragma once

#include "operations/gradient/filters.hpp"

namespace clfilter::detail {

/// Makes the result so far, which is the gradient of a window's results, the gradient of an image of these
/// sides. Its pixel p is that of the window whose first tap lies at `p - corner`.
using SpreadGradient = std::function<void(const Sides& sides, const Offset& corner, SampleType type)>;

/// Takes a gradient back through a window. It is spread over the image and the border around that, and each
/// pixel of the border then adds its share to the one that it repeats.
void back_through_window(GraphBuilder& builder, const BackwardCall& call, const Neighbourhood& around,
                         const SpreadGradient& spread);

/// From a result's pixel to each pixel of its window, row by row.
std::vector<Offset> taps_of(const Footprint& footprint, Anchor anchor);
/// The other way, from a pixel of an image to the results that have each tap there, for a SpreadGradient.
std::vector<Offset> taps_back(const Footprint& footprint, const Offset& corner);

}  // namespace clfilter::detail
