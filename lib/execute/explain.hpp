// Lowers a plan as a run would, and describes the lists in place of running them.
#pragma once

#include "context/engine.hpp"
#include "graph/graph.hpp"

namespace clfilter::detail {

Explanation explain_plan(const Engine& engine, const Graph& plan, const RunOptions& options, Route route);

/// The programs that the same run would launch.
JobNeeds needs_of_plan(const Engine& engine, const Graph& plan, const RunOptions& options, Route route);
/// Likewise for a region of a pass. Without measurements, for measuring that region of its input.
JobNeeds needs_of_pass(const Engine& engine, const Graph& pass, const Region& region,
                       const Measurements* measurements);

}  // namespace clfilter::detail
