#pragma once

#include "context/engine.hpp"
#include "lowering/target.hpp"

namespace clfilter::detail {

/// As RunOptions::schedule, this passes over what tuning has chosen.
constexpr std::string_view built_in_schedules = "built-in";

/// Throws for a schedule or a method that the device does not have.
Overrides overrides_for(const Engine& engine, const RunOptions& options);

}  // namespace clfilter::detail
