// Between sRGB and linear light.
#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// Both have the scale on which white is `white`.
Expression as_linear_light(const Expression& value, double white);
Expression as_srgb(const Expression& value, double white);

/// The sample of the result so far that is white.
double white_of(const GraphBuilder& builder);

/// Brings the result so far, which is a given image of this type and meaning, into linear light.
void decode_light(GraphBuilder& builder, SampleType type, const Meaning& meaning);

}  // namespace clfilter::detail
