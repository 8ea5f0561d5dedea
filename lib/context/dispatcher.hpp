// Decides who runs a job on host memory: the context's device, the host while programs are not built, or
// under `auto` the next device that can. All give the same bytes.
#pragma once

#include <clfilter/context.hpp>
#include <clfilter/message.hpp>

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "backends/drivers.hpp"
#include "lowering/launch_list.hpp"

namespace clfilter::detail {

constexpr const char* forked_warning =
    "a driver does not survive fork(), so the host does this process's work";

/// What a job would need of a device.
struct JobNeeds {
  std::vector<command::Launch> launches{};  ///< One of each program.
  double work = 0;                          ///< Of all launches, as in Grid.
  bool follows_data = false;  ///< Some of it is work at which the host beats a program on a CPU.
};

/// Threads may share it.
class Dispatcher {
 public:
  struct Job {
    /// Stands for the job for as long as it lives, so that its needs are worked out once. It may be null.
    std::shared_ptr<const void> identity;
    bool is_streamed;
    /// Throws Unsupported for a device that cannot do the job.
    std::function<JobNeeds(const Engine&)> needs_on;
    const std::function<void(const Message&)>& warn;
    bool is_only_explained = false;  ///< Nothing is built, counted or said.
  };
  struct Choice {
    Context device;                     ///< That the job is for, once its programs are built.
    std::optional<Context> stand_in{};  ///< The host, if that runs it for now.
  };

  /// Without `is_automatic` it has no other devices, and only builds ahead.
  Dispatcher(ContextOptions options, bool is_automatic)
      : options_(std::move(options)), is_automatic_(is_automatic) {}

  /// `own` is the context that has this dispatcher.
  Choice choose(const Context& own, const Job& job);
  /// Adds what the other devices have done.
  void add_to(Statistics& statistics);

 private:
  struct Known {
    std::weak_ptr<const void> identity;
    bool is_streamed;
    const Engine* engine;
    std::shared_ptr<const JobNeeds> needs;
  };
  struct Demand {
    int calls = 0;
    double seconds = 0;
  };

  /// Throws if the device cannot do the job.
  Choice prepare(const Context& device, const Job& job);
  std::shared_ptr<const JobNeeds> needs_of(const Engine& engine, const Job& job);
  /// Whether the programs have now been wanted for long enough to be worth a build.
  bool note_demand(std::span<const command::Launch* const> missing, double seconds);
  /// Those after the context's own, best first. The last is the host.
  std::optional<Context> other_device(const Context& own, std::size_t rank);
  Context host();
  void warn_once(const Job& job, const std::string& warning);

  const ContextOptions options_;
  const bool is_automatic_;
  std::atomic<std::size_t> runs_on_host_ = 0;
  std::mutex mutex_;
  std::list<Known> known_;                ///< The latest first.
  std::map<std::size_t, Demand> demand_;  ///< By a hash of the programs.
  std::set<std::string> warnings_;
  std::optional<Context> host_;
  std::optional<std::vector<Candidate>> candidates_;
  std::vector<Context> others_;
};

}  // namespace clfilter::detail
