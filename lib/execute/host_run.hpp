// Runs a plan on an image that is not on the device: pass by pass, from its source to its sink.
#pragma once

#include <clfilter/rows.hpp>

#include "execute/inputs.hpp"

namespace clfilter::detail {

/// `out` is apart from all inputs. `seconds` are the plan's inputs after the first.
void run_on_host(Engine& engine, const Graph& plan, ConstView in, std::span<const InputImage> seconds,
                 View out, const RunOptions& options);
void run_on_host(Engine& engine, const Graph& plan, RowSource& in, std::span<const InputImage> seconds,
                 RowSink& out, const RunOptions& options);

}  // namespace clfilter::detail
