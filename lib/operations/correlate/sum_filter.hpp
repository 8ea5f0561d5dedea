#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

struct SumOptions {
  const char* name;  ///< For reports.
  Border border;
  Alpha alpha = Alpha::automatic;
  SumMethod method = SumMethod::direct;
  std::int64_t steps = 1;
  bool ends_step = true;  ///< False if an expression follows, for which its result is not rounded.
  bool may_clip = true;   ///< False if its weights say nothing of the range of the step's result.
};

void plan_sum(GraphBuilder& builder, const Kernel& kernel, SumOptions options);

}  // namespace clfilter::detail
