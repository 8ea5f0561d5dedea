// The product of two matrices. Each sum is one chain of fused multiply-adds, from the first term on.
#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

void matmul_on_host(Host& host, ConstView a, ConstView b, View out);

}  // namespace clfilter::detail
