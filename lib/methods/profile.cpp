#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

bool meets(const JobFacts& job, const ScheduleRule::Conditions& when) {
  return when.form.value_or(job.form) == job.form && when.type.value_or(job.type) == job.type &&
         (!when.floats || !is_integer(job.type)) && when.channels.value_or(job.channels) == job.channels &&
         (!when.plain || job.is_plain) && job.side <= when.side && job.taps <= when.taps &&
         job.area <= when.area && job.samples <= when.samples && job.rows <= when.rows;
}

}  // namespace

Schedules default_schedules(const Target& target, ScheduleRules Profile::*rules, const JobFacts& job) {
  Schedules all;
  for (const Profile* profile = &profile_of(target); profile != nullptr; profile = profile->fallback) {
    const ScheduleRules& own = profile->*rules;
    const auto rule =
        std::ranges::find_if(own, [&](const ScheduleRule& each) { return meets(job, each.when); });
    if (rule != own.end()) all.insert(all.end(), rule->schedules.begin(), rule->schedules.end());
  }
  return all;
}

}  // namespace clfilter::detail
