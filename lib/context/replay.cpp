#include "context/replay.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {
namespace {

/// A built program allows smaller groups than its schedule has. The ProgramCache has been told.
struct GroupTooLarge : std::exception {};

class Replay final : public Runner, public Host {
 public:
  Replay(Session& session, RunWatcher& watcher)
      : session_(session), engine_(session.engine()), traits_(session.traits()), watcher_(watcher) {}

  void run(LaunchList& list) override {
    build_programs(list);
    for (Command& each : list) std::visit([this](auto& command) { perform(command); }, each);
  }
  /// After the last list.
  void end() { perform(command::Iterations{0}); }

  std::shared_ptr<Buffer> buffer_in(Slot slot) const override { return slots_[slot]; }
  std::shared_ptr<Buffer> find_table(const TableOwner& owner, const TableTag& tag) const override {
    return engine_.tables.find(owner, tag);
  }
  bool explains() const override { return false; }

  std::size_t threads() const override { return engine_.threads; }
  std::size_t spare_bytes() const override { return engine_.memory.available(); }
  /// After about a launch's worth of work it waits for the device, so that the run can be cancelled.
  void advance(double work, double done) override {
    pending_work_ += work;
    if (pending_work_ < traits_.launch_work || session_.runs_ahead) return;
    pending_work_ = 0;
    session_.queue().finish();
    watcher_.poll(done * iterations_);
  }

 private:
  /// Only in a context's first runs are there several.
  void build_missing_side_by_side(const LaunchList& list) const {
    std::vector<const ProgramSource*> missing;
    for (const Command& each : list) {
      const auto* launch = std::get_if<command::Launch>(&each);
      if (launch == nullptr || launch->program.program->built) continue;
      WantedProgram& program = *launch->program.program;
      program.built = engine_.programs.find(program.source);
      if (!program.built) missing.push_back(&program.source);
    }
    engine_.programs.get_side_by_side(missing, engine_.threads);
  }

  /// All of them before the first launch, so that a list runs whole or not at all.
  void build_programs(const LaunchList& list) {
    build_missing_side_by_side(list);
    bool all_fit = true;
    for (const Command& each : list) {
      const auto* launch = std::get_if<command::Launch>(&each);
      if (launch == nullptr) continue;
      WantedProgram& program = *launch->program.program;
      if (!program.built) program.built = engine_.programs.get(program.source);
      launch->arguments.require_match(program.built->signature);
      const std::size_t limit = std::max<std::size_t>(program.built->code->max_group(), 1);
      if (launch->program.schedule.group() <= limit) continue;
      engine_.programs.note_group_limit(program.source, limit);
      all_fit = false;
    }
    if (!all_fit) throw GroupTooLarge();
  }

  void put(Slot slot, std::shared_ptr<Buffer> buffer, bool is_table) {
    // The context may drop a table at any time.
    if (is_table) session_.hold(buffer);
    if (slot >= slots_.size()) slots_.resize(slot + 1);
    slots_[slot] = std::move(buffer);
  }

  void perform(const command::Allocate& allocate) {
    const Queue* queue = allocate.is_table ? nullptr : &session_.queue();
    put(allocate.slot, engine_.memory.allocate(allocate.bytes, queue), allocate.is_table);
  }
  void perform(command::Bind& bind) { put(bind.slot, std::move(bind.buffer), bind.is_table); }
  void perform(const command::Release& release) { slots_[release.slot].reset(); }
  void perform(const command::Write& write) { session_.queue().write(*slots_[write.slot], 0, write.bytes); }
  void perform(const command::Read& read) { session_.queue().read(*slots_[read.slot], 0, read.to); }
  void perform(const command::RunOnHost& host) { host.work(*this); }
  void perform(const Explanation::Choice&) {}

  void perform(const command::KeepTable& table) {
    if (!traits_.has_one_stream) session_.queue().finish();  // Other queues may read it from now on.
    engine_.tables.keep(table.owner, table.tag, slots_[table.slot], table.bytes);
  }

  void perform(const command::Iterations& next) {
    if (const double done = std::exchange(iterations_, next.count); done > 0) watcher_.complete(done);
  }

  /// In as many parts as keep each well short of a driver's watchdog.
  void perform(command::Launch& launch) {
    auto& [program, grid, arguments] = launch;
    session_.hold(program.program->built);
    const std::size_t groups = grid.across * grid.down;
    if (groups > UINT32_MAX) throw OutOfMemory("the image has too many blocks for one launch");
    const double group_work = grid.work / static_cast<double>(groups);
    const std::size_t fewest = std::max<std::size_t>(engine_.backend->info().compute_units, 1);
    const std::size_t most = std::min((std::size_t{1} << 30) / program.schedule.group(), grid.slots);
    // A last launch of a few groups would leave most of the device idle.
    const double budget = traits_.launch_work * (grid.work < 1.25 * traits_.launch_work ? 1.25 : 1);
    const auto at_once = static_cast<std::size_t>(
        std::min(std::max(budget / group_work, static_cast<double>(fewest)), static_cast<double>(most)));

    // A launch takes several slices only if it takes all of each, and likewise frames. CUDA allows 65,535 of
    // either.
    constexpr std::size_t most_slices = 65535;
    const std::size_t slices = std::clamp<std::size_t>(at_once / groups, 1, most_slices);
    const std::size_t frames = std::clamp<std::size_t>(at_once / (groups * grid.depth), 1, most_slices);
    const auto narrow = [](std::size_t count) { return static_cast<std::uint32_t>(count); };
    std::size_t done = 0;
    for (std::size_t frame = 0; frame < grid.frames; frame += frames) {
      for (std::size_t z = 0; z < grid.depth; z += slices) {
        for (std::size_t first = 0; first < groups; first += at_once) {
          const GroupCounts counts{std::min(at_once, groups - first), std::min(slices, grid.depth - z),
                                   std::min(frames, grid.frames - frame)};
          session_.queue().launch(
              *program.program->built->code, counts, program.schedule.group(),
              arguments.for_groups({narrow(first), narrow(z), narrow(frame), narrow(grid.across),
                                    narrow(groups), narrow(grid.depth)},
                                   slots_));
          const std::size_t count = counts[0] * counts[1] * counts[2];
          // However small they are, not more than a thousand launches wait in the queue.
          advance(group_work * static_cast<double>(count) + traits_.launch_work / 1000,
                  static_cast<double>(done += count) / static_cast<double>(grid.groups()));
        }
      }
    }
  }

  Session& session_;
  Engine& engine_;
  const Traits& traits_;
  RunWatcher& watcher_;
  std::vector<std::shared_ptr<Buffer>> slots_;
  double pending_work_ = 0;
  double iterations_ = 0;  ///< Those that are under way.
};

}  // namespace

void replay(Session& session, RunWatcher& watcher, LaunchList list) {
  Replay runner(session, watcher);
  runner.run(list);
  runner.end();
}

void lower_and_replay(Session& session, RunWatcher& watcher, const Overrides& overrides,
                      const std::function<void(Lowering&)>& lower) {
  const Engine& engine = session.engine();
  while (true) {
    Replay runner(session, watcher);
    try {
      Lowering lowering({*engine.backend, overrides, engine.memory.available()}, runner);
      lower(lowering);
      lowering.flush();
      return runner.end();
    } catch (const GroupTooLarge&) {
      continue;  // No run writes to its input, so it can start again.
    }
  }
}

}  // namespace clfilter::detail
