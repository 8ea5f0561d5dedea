// Adds a function of a window to a plan.
#pragma once

#include "graph/builder.hpp"
#include "primitives/function/window_function.hpp"

namespace clfilter::detail {

/// On the result so far, and on `further` images of its size.
void add_window_program(GraphBuilder& builder, WindowProgram program, SampleType type, std::int64_t steps = 1,
                        const std::vector<ImageNumber>& further = {});

}  // namespace clfilter::detail
