// How many steps of a stencil share a launch.
#pragma once

#include "methods/jobs.hpp"

namespace clfilter::detail {

int steps_in_tile(const Fold& fold, int channels, const Schedule& schedule);

/// On an H100, 2 and 4 take a third longer.
constexpr int steps_through_slices = 3;

Reason cannot_fuse_steps(const StepsJob& job);

}  // namespace clfilter::detail
