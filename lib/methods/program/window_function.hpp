#pragma once

#include "primitives/function/window_function.hpp"

namespace clfilter::detail {

void emit_window_function(const WindowProgram& program, const FilterCall& call);

}  // namespace clfilter::detail
