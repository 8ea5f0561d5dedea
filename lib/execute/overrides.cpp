#include "execute/overrides.hpp"

#include <clfilter/error.hpp>

#include "methods/profile.hpp"
#include "methods/tables.hpp"

namespace clfilter {
namespace detail {
namespace {

std::vector<std::string> schedule_names(const Traits& traits) {
  std::vector<std::string> names;
  std::ranges::transform(tunable_schedules(traits), std::back_inserter(names), &Schedule::name);
  return names;
}

std::size_t place_among(const std::vector<std::string>& names, const std::string& name, const char* kind,
                        const Engine& engine) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw InvalidArgument(
      cat("unknown ", kind, " ", in_quotes(name), "; ", engine.backend->info().id, " takes ", one_of(names)));
}

}  // namespace

Overrides overrides_for(const Engine& engine, const RunOptions& options) {
  const Traits& traits = engine.backend->traits();
  const bool is_tuned = options.schedule != built_in_schedules;
  Overrides overrides{
      .tuned = [&engine,
                is_tuned](const std::string& work) { return is_tuned ? engine.tuning.find(work) : ""; },
      .tunable_schedules = tunable_schedules(traits),
      .group_limit = [&engine](const ProgramSource& source) { return engine.programs.group_limit(source); }};
  if (is_tuned && !options.schedule.empty())
    overrides.schedule =
        overrides
            .tunable_schedules[place_among(schedule_names(traits), options.schedule, "schedule", engine)];

  const std::string& method = options.method.empty() ? engine.default_method : options.method;
  if (method.empty()) return overrides;
  const bool avoids = method.starts_with('-');
  const std::string name = method.substr(avoids ? 1 : 0);
  // The variable holds for every context of a process, and so may name a method of another device.
  const Target target(*engine.backend, overrides, 0);
  place_among(method_names(options.method.empty() ? nullptr : &target), name, "method", engine);
  (avoids ? overrides.avoided_method : overrides.method) = name;
  return overrides;
}

}  // namespace detail

std::vector<std::string> Context::schedules() const {
  if (device().kind == DeviceKind::reference) return {};
  return detail::schedule_names(engine_->backend->traits());
}

std::vector<std::string> Context::methods() const {
  const detail::Overrides none;
  const detail::Target target(*engine_->backend, none, 0);
  return detail::method_names(&target);
}

}  // namespace clfilter
