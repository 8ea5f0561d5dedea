#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// Adds the node for a weighted sum that is applied `steps` times. `name` is for reports.
void plan_sum(GraphBuilder& builder, const char* name, const Kernel& kernel, const Border& border,
              Alpha alpha, std::int64_t steps);

}  // namespace clfilter::detail
