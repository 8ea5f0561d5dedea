#include <clfilter/error.hpp>
#include <clfilter/pipeline.hpp>
#include <clfilter/seeded.hpp>
#include <clfilter/tune.hpp>

#include <cstring>

#include "execute/overrides.hpp"
#include "methods/profile.hpp"
#include "operations/registry.hpp"

namespace clfilter {
namespace detail {
namespace {

/// A job that stands for a class of work.
struct Trial {
  Pipeline pipeline(const DeviceImage& in) const {
    return Pipeline().apply(operation->name, example->settings(in));
  }

  const Operation* operation;
  const Example* example;
  Shape layout;
};

/// The commonest work first, in case the time runs out.
std::vector<Trial> all_trials() {
  std::vector<Trial> trials;
  for (const Operation* operation : operations()) {
    for (const Example& example : operation->trials) {
      for (const Shape& layout : example.layouts) trials.push_back({operation, &example, layout});
    }
  }
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.example->rarity; });
  return trials;
}

Image noise(const Shape& layout, std::size_t side) {
  return seeded::random_image(with_size(layout, side, side), 1);
}

/// The one stage of a trial that has a class of work.
Report::Stage stage_of(const Report& report) {
  return *std::ranges::find_if(report.stages, [](const Report::Stage& stage) { return !stage.task.empty(); });
}

/// The trial's class of work, as a run on a few pixels reports it.
std::string task_of(const Context& context, const Trial& trial) {
  Report report;
  const DeviceImage in = context.upload(noise(trial.layout, 16));
  trial.pipeline(in).run(context, in, {.report = &report, .schedule = std::string(built_in_schedules)});
  return stage_of(report).task;
}

/// What a run forces in a race: a schedule, or else a method under its own schedules.
struct Entrant {
  RunOptions options(Report& report) const {
    return {.report = &report,
            .schedule = is_method ? std::string(built_in_schedules) : name,
            .method = is_method ? name : ""};
  }

  std::string name;
  bool is_method = false;
};

std::vector<Entrant> entrants_on(const Context& context) {
  const Traits& traits = Access::engine(context).backend->traits();
  std::vector<Entrant> entrants;
  for (const Schedule& schedule : tunable_schedules(traits)) {
    if (schedule.uses_vectors == (traits.vector_bytes != 0)) entrants.push_back({schedule.name()});
  }
  for (const std::string& method : context.methods()) entrants.push_back({method, true});
  return entrants;
}

/// Races entrants against the best so far on one trial.
class Race {
 public:
  Race(const Context& context, const Trial& trial, const DeviceImage& in, DeviceImage out)
      : context_(context),
        trial_(trial),
        in_(in),
        out_(std::move(out)),
        small_(noise(in.shape(), 131)),
        expected_(small_.shape()) {
    const Context reference({.device = "reference"});
    trial.pipeline(reference.upload(small_)).run_into(reference, small_, expected_);
    const Report::Stage stage = measure(best_);
    outcome = {stage.task, stage.schedule, stage.schedule, stage.seconds, stage.seconds};
    usual_method_ = stage.method;
  }

  void challenge(const Entrant& entrant) {
    if (entrant.name == outcome.built_in || entrant.name == usual_method_ || !is_taken(entrant) ||
        !gives_the_reference(entrant))
      return;
    double seconds = measure(entrant).seconds;
    if (seconds > 1.2 * outcome.best_seconds) return;
    // A close race is run again, in turns, and a newcomer must win by more than noise.
    outcome.best_seconds = std::min(outcome.best_seconds, measure(best_).seconds);
    if (outcome.best == outcome.built_in) outcome.built_in_seconds = outcome.best_seconds;
    seconds = std::min(seconds, measure(entrant).seconds);
    if (seconds >= 0.95 * outcome.best_seconds) return;
    best_ = entrant;
    outcome.best = entrant.name;
    outcome.best_seconds = seconds;
  }

  Tuned outcome;

 private:
  /// False for a method that cannot do the trial's job, which then need not be run.
  bool is_taken(const Entrant& entrant) const {
    if (!entrant.is_method) return true;
    Report unused;
    const Explanation explained =
        trial_.pipeline(in_).explain(context_, in_.shape(), entrant.options(unused), Route::device);
    const std::vector<Explanation::Choice>& choices = explained.passes[0].stages[0].choices;
    return !choices.empty() && choices[0].method == entrant.name;
  }

  bool gives_the_reference(const Entrant& entrant) const {
    try {
      Report report;
      const DeviceImage in = context_.upload(small_);
      const Image result = context_.download(trial_.pipeline(in).run(context_, in, entrant.options(report)));
      const Report::Stage stage = stage_of(report);
      return (entrant.is_method || (stage.schedule == entrant.name && stage.task == outcome.task)) &&
             std::memcmp(result.row(0), expected_.row(0), result.shape().bytes()) == 0;
    } catch (const DeviceError&) {
      return false;
    }
  }

  Report::Stage measure(const Entrant& entrant) const {
    const Pipeline pipeline = trial_.pipeline(in_);
    Report report;
    double best = std::numeric_limits<double>::infinity();
    const Stopwatch watch;
    for (int run = 0; run < 2 || (run < 9 && watch.seconds() < 0.1); ++run) {
      pipeline.run_into(context_, in_, out_, entrant.options(report));
      best = std::min(best, stage_of(report).seconds);
    }
    Report::Stage stage = stage_of(report);
    stage.seconds = best;
    return stage;
  }

  const Context& context_;
  const Trial& trial_;
  DeviceImage in_;
  DeviceImage out_;
  Image small_;
  Image expected_;
  Entrant best_{std::string(built_in_schedules)};
  std::string usual_method_;
};

}  // namespace
}  // namespace detail

std::vector<Tuned> tune(const Context& context, const TuneOptions& options) {
  using namespace detail;
  if (!(options.seconds > 0))
    throw InvalidArgument(cat("tuning needs more than 0 seconds, not ", options.seconds));
  if (context.device().kind == DeviceKind::reference)
    throw InvalidArgument("the reference device has no schedules to tune; choose another device");
  Engine& engine = Access::engine(context);
  engine.tuning.update({});  // A folder that cannot be written shows now, and not after minutes.

  const std::vector<Entrant> entrants = entrants_on(context);
  const std::size_t side = context.device().kind == DeviceKind::discrete_gpu ? 4096 : 2048;
  const std::vector<Trial> trials = all_trials();

  const Stopwatch watch;
  std::vector<Tuned> outcomes;
  TuningTable::Winners winners;
  for (const Trial& trial : trials) {
    const auto may_go_on = [&] {
      const double done = std::max(watch.seconds() / options.seconds,
                                   static_cast<double>(outcomes.size()) / static_cast<double>(trials.size()));
      if (options.progress && !options.progress(std::min(done, 1.0)))
        throw Cancelled("the tuning was cancelled");
      return done < 1;
    };
    if (!may_go_on() && !outcomes.empty()) break;
    if (!options.only.empty() && task_of(context, trial) != options.only) continue;
    // A product's work grows with the cube of its side.
    const Image in = noise(trial.layout, trial.operation->name == "matmul" ? side / 2 : side);
    Race race(context, trial, context.upload(in), context.allocate(in.shape()));
    // Where a device does not fuse steps, a stencil is a class of work that has been tuned already.
    if (winners.contains(race.outcome.task)) continue;
    for (const Entrant& entrant : entrants) {
      if (may_go_on()) race.challenge(entrant);
    }
    winners[race.outcome.task] = race.outcome.best;
    outcomes.push_back(race.outcome);
    if (race.outcome.task == options.only) break;
  }
  if (outcomes.empty())
    throw InvalidArgument(cat("no class of work that is tuned is called ", in_quotes(options.only)));
  engine.tuning.update(winners);
  engine.launches.clear();
  return outcomes;
}

}  // namespace clfilter
