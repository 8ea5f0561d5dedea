#include "execute/overrides.hpp"

#include <clfilter/error.hpp>

#include "operations/registry.hpp"

namespace clfilter {
namespace detail {

ScheduleOverrides overrides_for(const Engine& engine, const RunOptions& options) {
  if (options.schedule == built_in_schedules) return {};
  const std::span<const Schedule> known = known_schedules(engine.backend->traits());
  if (options.schedule.empty()) return {known};
  std::vector<std::string> names;
  for (const Schedule& schedule : known) {
    if (names.emplace_back(schedule.name()) == options.schedule) return {known, schedule};
  }
  throw InvalidArgument(cat("unknown schedule ", in_quotes(options.schedule), "; ", engine.backend->info().id,
                            " takes ", one_of(names)));
}

}  // namespace detail

std::vector<std::string> Context::schedules() const {
  std::vector<std::string> names;
  if (device().kind == DeviceKind::reference) return names;
  for (const detail::Schedule& schedule : detail::known_schedules(engine_->backend->traits()))
    names.push_back(schedule.name());
  return names;
}

}  // namespace clfilter
