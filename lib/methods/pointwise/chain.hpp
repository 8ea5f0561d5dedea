// Runs formulas, by a launch of their own or as the end of another (cl/pointwise/chain.cl).
#pragma once

#include "primitives/chain.hpp"

namespace clfilter::detail {

/// Adds the files and the constants, but for CHANNELS, that a program needs to call apply_formulas().
void add_chain_source(ProgramSource& source, const Chain& chain);
/// Adds the second image and the FormulaNumbers. `stand_in` is passed where there is no such image.
void add_chain_arguments(Arguments& arguments, const Chain& chain, const Plane& stand_in);

void emit_chain(Lowering& lowering, SampleType real, const Chain& chain, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
