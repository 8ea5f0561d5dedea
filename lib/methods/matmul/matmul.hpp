#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

void emit_matmul(Lowering& lowering, const Plane& a, const Plane& b, const Plane& out);

}  // namespace clfilter::detail
