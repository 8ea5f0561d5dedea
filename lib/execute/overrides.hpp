#pragma once

#include "context/session.hpp"

namespace clfilter::detail {

/// As RunOptions::schedule, this passes over the tuned schedules.
constexpr std::string_view built_in_schedules = "built-in";

/// Throws for a schedule that the device does not have.
ScheduleOverrides overrides_for(const Engine& engine, const RunOptions& options);

}  // namespace clfilter::detail
