// Runs an expression, by a launch of its own or as the end of another (cl/pointwise/).
#pragma once

#include "primitives/expression.hpp"

namespace clfilter::detail {

/// Adds the files and the constants, but for CHANNELS, that a program needs to call apply_expression(). The
/// ending may be null.
void add_ending_source(ProgramSource& source, const Ending* ending);
/// Adds the second image and the Numbers. `stand_in` is passed where there is no such image.
void add_ending_arguments(Arguments& arguments, const Ending* ending, const Plane& stand_in);

void emit_expression(Lowering& lowering, const ExpressionJob& job);
/// For an ending that cannot join the launch before it.
void emit_ending(Lowering& lowering, SampleType real, const Ending& ending, const Plane& in,
                 const Plane& out);

}  // namespace clfilter::detail
