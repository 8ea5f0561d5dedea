// The primitives of gradients have one method each.
#pragma once

#include "primitives/gradient/gathering.hpp"
#include "primitives/gradient/taps.hpp"

namespace clfilter::detail {

void emit_gathering(Lowering& lowering, const GatheringJob& job);
void emit_taps(Lowering& lowering, const TapJob& job);
void emit_products(Lowering& lowering, const ProductsJob& job);

}  // namespace clfilter::detail
