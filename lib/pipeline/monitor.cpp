#include "pipeline/monitor.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {

Monitor::Monitor(const Plan& plan, const RunOptions& options) : plan_(plan), options_(options) {
  for (const Stage& stage : plan.stages) total_ += static_cast<double>(stage.rounds);
}

void Monitor::complete(double rounds) {
  done_ += rounds;
  poll();
}

void Monitor::poll(double under_way) {
  if (options_.progress && std::this_thread::get_id() == caller_) {
    // A round may be several launches, each of which counts from 0.
    told_ = std::clamp((done_ + under_way) / total_, told_, 1.0);
    if (!options_.progress(told_)) stop();
  }
  if (stopped_) throw Cancelled("the run was cancelled");
}

void Monitor::time_stage(Session& session, std::size_t index, const std::function<void()>& work) {
  if (options_.report == nullptr) return work();
  session.last_task = session.last_schedule = "";
  session.queue().start_timer();
  work();
  const double seconds = session.queue().stop_timer();
  record(index + 1,
         {plan_.stages[index].pass->needs.name, session.last_task, session.last_schedule, seconds});
}

void Monitor::time_on_host(Session* wait_for, std::size_t place, const char* name,
                           const std::function<void()>& work) {
  if (options_.report == nullptr) return work();
  if (wait_for != nullptr) wait_for->queue().finish();
  const Stopwatch watch;
  work();
  record(place, {.name = name, .seconds = watch.seconds()});
}

void Monitor::record(std::size_t place, const Report::Stage& stage) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, fresh] = stages_.emplace(place, stage);
  if (fresh) return;
  entry->second.seconds += stage.seconds;
  if (entry->second.task.empty())
    std::tie(entry->second.task, entry->second.schedule) = std::tie(stage.task, stage.schedule);
}

void Monitor::finish(std::size_t bands) {
  if (options_.progress && told_ < 1) options_.progress(1);
  if (options_.report == nullptr) return;
  *options_.report = {.bands = bands};
  for (const auto& [place, stage] : stages_) options_.report->stages.push_back(stage);
}

}  // namespace clfilter::detail
