// Asks a context's Dispatcher, if it has one, who is to run a job on host memory.
#pragma once

#include <clfilter/explanation.hpp>

#include "context/engine.hpp"
#include "graph/descriptor.hpp"

namespace clfilter::detail {

Dispatcher::Choice choose_for_plan(const Context& context, const Steps& steps,
                                   const std::shared_ptr<const Graph>& plan, const RunOptions& options,
                                   Route route, bool is_only_explained = false);
/// For a region of a pass. Without measurements, for measuring that region of its input.
Context context_for_pass(const Context& context, const Graph& pass, const Region& region,
                         const Measurements* measurements, const RunOptions& options);

inline Context runner_of(const Dispatcher::Choice& choice) { return choice.stand_in.value_or(choice.device); }

}  // namespace clfilter::detail
