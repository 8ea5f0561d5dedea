#include "context/dispatcher.hpp"

#include <clfilter/error.hpp>

#include "backends/drivers.hpp"
#include "context/background.hpp"
#include "context/device_choice.hpp"
#include "context/session.hpp"

namespace clfilter::detail {
namespace {

// These only decide who is sooner, and so may be rough.
constexpr double host_work_a_second = 1e10;  // On each thread.
constexpr double seconds_to_build = 1, seconds_to_load = 0.05;

/// A build takes a core, and the end of the process waits for it. So it begins only once the host has spent
/// so long on a second call, or on a single large one. Each call counts a little beside its time.
constexpr double seconds_worth_a_build = 0.2, seconds_of_a_large_call = 0.5, seconds_for_each_call = 0.02;

constexpr std::size_t most_known_jobs = 64, most_demands = 4096;

const ProgramSource& source_of(const command::Launch& launch) { return launch.program.program->source; }

bool is_sooner_on_host(const Engine& engine, std::span<const command::Launch* const> missing,
                       double host_seconds) {
  // A CPU device is not much faster than the host.
  double saved = host_seconds * (engine.backend->traits().shares_memory ? 0.25 : 1);
  return std::ranges::any_of(missing, [&](const command::Launch* launch) {
    saved -= seconds_to_load;
    if (saved > 0 && !engine.programs.is_on_disk(source_of(*launch))) saved -= seconds_to_build;
    return saved <= 0;
  });
}

void build_for_later(const std::weak_ptr<Engine>& owner, command::Launch launch) {
  const std::shared_ptr<Engine> engine = owner.lock();
  if (!engine || engine->programs.has(source_of(launch))) return;
  const std::shared_ptr<BuiltProgram> built = engine->programs.get(source_of(launch));
  if (!engine->backend->traits().compiles_at_first_launch || launch.program.schedule.group() != 1) return;
  // Under a Grid without groups, a program returns at once (cl/common/grid.cl).
  const Session session(*engine);
  session.queue().launch(*built->code, {launch.grid.across * launch.grid.down, 1, 1}, 1,
                         launch.arguments.for_groups({}, {}));
  session.queue().finish();
  note_driver_activity();
}

}  // namespace

Dispatcher::Choice Dispatcher::choose(const Context& own, const Job& job) {
  if (!is_automatic_) return prepare(own, job);
  if (is_forked()) {
    warn_once(job, forked_warning);
    if (!job.is_only_explained) ++runs_on_host_;
    return {host()};
  }
  std::exception_ptr first_failure;
  std::string cause;
  std::size_t rank = 0;
  for (std::optional<Context> device = own; device; device = other_device(own, rank++)) {
    try {
      Choice choice = prepare(*device, job);
      if (device->device().kind == DeviceKind::reference && !job.is_only_explained) ++runs_on_host_;
      if (first_failure)
        warn_once(job, cat(own.device().name, " cannot do this job, so ", device->device().id, " (",
                           device->device().name, ") does: ", cause, "; choose the device ", own.device().id,
                           " to see the whole error"));
      return choice;
    } catch (const OutOfMemory&) {
      throw;
    } catch (const DeviceError& error) {
      if (first_failure) continue;
      first_failure = std::current_exception();
      // A compiler's log is left out. A run on the named device shows it.
      cause = error.what();
      cause.resize(std::min(cause.size(), cause.find_first_of(";\n")));
    }
  }
  std::rethrow_exception(first_failure);
}

Dispatcher::Choice Dispatcher::prepare(const Context& device, const Job& job) {
  Engine& engine = Access::engine(device);
  const std::shared_ptr<const JobNeeds> needs = needs_of(engine, job);
  const auto is_users = [](const command::Launch& launch) { return source_of(launch).user.has_value(); };
  const bool is_ours = std::ranges::none_of(needs->launches, is_users);
  if (is_automatic_ && is_ours && needs->follows_data && engine.backend->info().kind == DeviceKind::cpu)
    return {host()};
  std::vector<const command::Launch*> missing;
  const bool host_can_run =
      is_automatic_ && is_ours && !options_.waits_for_builds && !needs->launches.empty();
  for (const command::Launch& launch : needs->launches) {
    if (engine.programs.has(source_of(launch))) continue;
    engine.programs.rethrow_failure_of(source_of(launch));
    missing.push_back(&launch);
  }
  const double host_seconds = needs->work / host_work_a_second / static_cast<double>(engine.threads);
  // A driver that compiles when it launches holds all other launches up meanwhile.
  const bool is_held_up = engine.backend->traits().compiles_at_first_launch && is_busy_in_background() &&
                          host_seconds < seconds_to_build;
  const bool host_stands_in =
      host_can_run && (is_held_up || is_sooner_on_host(engine, missing, host_seconds));
  if (job.is_only_explained) return {device, host_stands_in ? std::optional(host()) : std::nullopt};
  if (!host_stands_in) {
    std::vector<const ProgramSource*> sources;
    sources.reserve(missing.size());
    for (const command::Launch* launch : missing) sources.push_back(&source_of(*launch));
    engine.programs.get_side_by_side(sources, engine.threads);
    return {device};
  }
  ++runs_on_host_;
  if (note_demand(missing, host_seconds)) {
    for (const command::Launch* launch : missing)
      run_in_background([owner = std::weak_ptr(Access::shared_engine(device)), each = *launch] {
        build_for_later(owner, each);
      });
  }
  return {device, host()};
}

std::shared_ptr<const JobNeeds> Dispatcher::needs_of(const Engine& engine, const Job& job) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(known_, [&](const Known& known) {
    return job.identity && known.engine == &engine && known.is_streamed == job.is_streamed &&
           known.identity.lock() == job.identity;
  });
  if (found != known_.end()) {
    known_.splice(known_.begin(), known_, found);
    return found->needs;
  }
  lock.unlock();
  auto needs = std::make_shared<const JobNeeds>(job.needs_on(engine));
  lock.lock();
  if (job.identity) known_.push_front({job.identity, job.is_streamed, &engine, needs});
  if (known_.size() > most_known_jobs) known_.pop_back();
  return needs;
}

bool Dispatcher::note_demand(std::span<const command::Launch* const> missing, double seconds) {
  std::string programs;
  for (const command::Launch* launch : missing) programs += source_of(*launch).key();
  const std::scoped_lock lock(mutex_);
  if (demand_.size() > most_demands) demand_.clear();
  Demand& demand = demand_[std::hash<std::string>{}(programs)];
  demand = {demand.calls + 1, demand.seconds + seconds + seconds_for_each_call};
  const bool is_worth_it =
      demand.seconds >= (demand.calls > 1 ? seconds_worth_a_build : seconds_of_a_large_call);
  // They are asked for again after a while, in case the builds were stopped.
  if (is_worth_it) demand.seconds = -10 * seconds_worth_a_build;
  return is_worth_it;
}

std::optional<Context> Dispatcher::other_device(const Context& own, std::size_t rank) {
  const Context last = host();
  const std::scoped_lock lock(mutex_);
  if (!candidates_) candidates_ = devices_after(own.device().id);
  while (others_.size() <= rank && !candidates_->empty()) {
    const Candidate next = candidates_->front();
    candidates_->erase(candidates_->begin());
    try {
      others_.push_back(
          next.info.kind == DeviceKind::reference ? last : Access::make_context(next.open(), options_));
    } catch (const DeviceError&) {
      continue;  // Another process may hold the card for itself.
    }
  }
  return rank < others_.size() ? std::optional(others_[rank]) : std::nullopt;
}

Context Dispatcher::host() {
  const std::scoped_lock lock(mutex_);
  if (!host_) host_ = Access::make_context(reference_device().open(), options_);
  return *host_;
}

void Dispatcher::warn_once(const Job& job, const std::string& warning) {
  std::unique_lock lock(mutex_);
  if (job.is_only_explained || !warnings_.insert(warning).second) return;
  lock.unlock();
  if (job.warn) return job.warn(warning);
  if (options_.warn) options_.warn(warning);
}

void Dispatcher::add_to(Statistics& statistics) {
  const std::scoped_lock lock(mutex_);
  statistics.runs_on_host = runs_on_host_;
  for (const Context& other : others_) {
    const Statistics more = other.statistics();
    statistics.programs_built += more.programs_built;
    statistics.programs_loaded += more.programs_loaded;
    statistics.peak_memory = std::max(statistics.peak_memory, more.peak_memory);
  }
}

}  // namespace clfilter::detail
