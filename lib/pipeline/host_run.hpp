#pragma once

#include "operations/pass.hpp"

namespace clfilter::detail {

/// Runs a plan from host memory to host memory, whole or in bands. `out` is apart from all inputs.
/// `make_plan` is asked again for each attempt, because a failed allocation starts over with smaller bands.
void run_on_host(Engine& engine, const std::function<Plan()>& make_plan, ConstView in, View out,
                 const RunOptions& options);

}  // namespace clfilter::detail
