#include <iostream>

#include "command/check.hpp"
#include "common/check_cases.hpp"
#include "common/samples.hpp"

namespace clfilter::apps {
namespace {

void tell(const Json& message) {
  if (!(std::cout << dump(message, -1) << std::flush)) throw Error("the check has been ended");
}

std::optional<Context> open_or_tell(const std::string& device) {
  try {
    return Context({.device = device});
  } catch (const Error& error) {
    tell({{"error", error.what()}});
    return std::nullopt;
  }
}

/// Null where the schedule does not take the work.
Json result_of(const Context& context, const CheckCase& job, const Image& expected,
               const std::string& schedule) {
  Json result{{"case", job.name}, {"schedule", schedule}};
  try {
    Report report;
    const Image got =
        job.pipeline.run(context, job.input, {.type = job.out, .report = &report, .schedule = schedule});
    if (!schedule.empty() && std::ranges::count(report.stages, schedule, &Report::Stage::schedule) == 0)
      return nullptr;
    const Difference difference = compare(got, expected);
    result.update({{"status", difference.samples == 0 ? "same" : "differs"}, {"hash", hash_of(got)}});
    if (difference.samples == 0) return result;
    result.update({{"samples", difference.samples},
                   {"largest", difference.largest},
                   {"first", {difference.x, difference.y, difference.channel}}});
  } catch (const Unsupported& error) {
    result.update({{"status", "unsupported"}, {"error", error.what()}});
  } catch (const Error& error) {
    result.update({{"status", "failed"}, {"error", error.what()}});
  }
  return result;
}

}  // namespace

void run_check_worker(const std::string& device, const std::string& only) {
  const std::optional<Context> opened = open_or_tell(device);
  if (!opened) return;
  const Context& context = *opened;
  const Context reference({.device = "reference"});
  tell({{"device", to_json(context.device())}});
  std::vector<CheckCase> cases = check_cases();
  std::erase_if(cases, [&](const CheckCase& job) { return !job.name.starts_with(only); });
  double done = 0;
  for (const CheckCase& job : cases) {
    const Image expected = job.pipeline.run(reference, job.input, {.type = job.out});
    std::vector<std::string> schedules =
        job.every_schedule ? context.schedules() : std::vector<std::string>{};
    schedules.insert(schedules.begin(), "");
    for (const std::string& schedule : schedules) {
      tell({{"begins", job.name}, {"done", done / static_cast<double>(cases.size())}});
      if (const Json result = result_of(context, job, expected, schedule); !result.is_null())
        tell({{"result", result}});
    }
    done += 1;
  }
  tell({{"finished", true}});
}

}  // namespace clfilter::apps
