// Lowers a plan as a run would, and describes the lists in place of running them.
#pragma once

#include "context/engine.hpp"
#include "graph/graph.hpp"

namespace clfilter::detail {

Explanation explain_plan(const Engine& engine, const Graph& plan, const RunOptions& options, Route route);

}  // namespace clfilter::detail
