#include <clfilter/error.hpp>
#include <clfilter/pipeline.hpp>
#include <clfilter/tune.hpp>

#include <cstring>
#include <random>

#include "operations/pass.hpp"

namespace clfilter {
namespace detail {
namespace {

/// A job that stands for a class of work.
struct Trial {
  int channels;
  SampleType type;
  const char* stage;
  /// Given an image like the input, for the operations that take two.
  std::function<Pipeline(const DeviceImage&)> pipeline;
};

Kernel uneven_kernel(int side) {
  std::vector<double> weights(static_cast<std::size_t>(side) * side);
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = static_cast<double>(1 + k * k % 31);
  return Kernel(side, std::move(weights)).normalized();
}

/// The commonest work first, in case the time runs out.
std::vector<Trial> all_trials() {
  constexpr auto u8 = SampleType::u8;
  constexpr auto f32 = SampleType::f32;
  std::vector<Trial> trials;
  const auto add_sums = [&](int byte_channels, int float_channels) {
    for (const int side : {7, 3, 5, 15, 11, 31}) {
      for (const Kernel& kernel : {Kernel::gaussian(side / 5.0, side), uneven_kernel(side)}) {
        const auto pipeline = [kernel](const DeviceImage&) { return Pipeline().correlate(kernel); };
        trials.insert(trials.end(), {{byte_channels, u8, "correlate", pipeline},
                                     {float_channels, f32, "correlate", pipeline}});
      }
    }
  };
  add_sums(3, 1);
  add_sums(1, 3);
  const Kernel heat{{0, 0.2, 0}, {0.2, 0.2, 0.2}, {0, 0.2, 0}};
  trials.insert(
      trials.begin() + 8,
      {{1, f32, "srad", [](const DeviceImage&) { return Pipeline().srad(4); }},
       {1, f32, "stencil", [heat](const DeviceImage&) { return Pipeline().stencil(heat, {.steps = 18}); }},
       {1, u8, "median", [](const DeviceImage&) { return Pipeline().median(3); }},
       {1, u8, "median", [](const DeviceImage&) { return Pipeline().median(5); }},
       {1, u8, "erode", [](const DeviceImage&) { return Pipeline().erode(15); }},
       {1, f32, "matmul", [](const DeviceImage& other) { return Pipeline().matmul(other); }}});
  return trials;
}

Image noise(const Shape& shape) {
  Image image(shape);
  std::minstd_rand random(1);
  std::vector<float> row(shape.row_samples());
  for (std::size_t y = 0; y < shape.height; ++y) {
    for (float& value : row) value = static_cast<float>(random() % 25500) / 100;
    write_row(image, y, row.data());
  }
  return image;
}

/// The trial's class of work, as a run on a few pixels reports it.
std::string task_of(const Context& context, const Trial& trial) {
  Report report;
  const DeviceImage in = context.upload(noise({16, 16, trial.channels, trial.type}));
  trial.pipeline(in).run(context, in, {.report = &report, .schedule = std::string(Session::built_in)});
  return std::ranges::find(report.stages, std::string_view(trial.stage), &Report::Stage::name)->task;
}

/// Races schedules against the best so far on one trial.
class Race {
 public:
  Race(const Context& context, const Trial& trial, const DeviceImage& in, DeviceImage out)
      : context_(context),
        trial_(trial),
        in_(in),
        out_(std::move(out)),
        small_(noise(with_size(in.shape(), 131, 131))),
        expected_(small_.shape()) {
    const Context reference({.device = "reference"});
    trial.pipeline(reference.upload(small_)).run_into(reference, small_, expected_);
    const Report::Stage stage = measure(std::string(Session::built_in));
    outcome = {stage.task, stage.schedule, stage.schedule, stage.seconds, stage.seconds};
  }

  void challenge(const std::string& schedule) {
    if (schedule == outcome.built_in || !gives_the_reference(schedule)) return;
    double seconds = measure(schedule).seconds;
    if (seconds > 1.2 * outcome.best_seconds) return;
    // A close race is run again, in turns, and a newcomer must win by more than noise.
    outcome.best_seconds = std::min(outcome.best_seconds, measure(outcome.best).seconds);
    if (outcome.best == outcome.built_in) outcome.built_in_seconds = outcome.best_seconds;
    seconds = std::min(seconds, measure(schedule).seconds);
    if (seconds < 0.95 * outcome.best_seconds)
      std::tie(outcome.best, outcome.best_seconds) = std::tie(schedule, seconds);
  }

  Tuned outcome;

 private:
  Report::Stage stage_of(const Report& report) const {
    return *std::ranges::find(report.stages, std::string_view(trial_.stage), &Report::Stage::name);
  }

  bool gives_the_reference(const std::string& schedule) const {
    try {
      Report report;
      const DeviceImage in = context_.upload(small_);
      const Image result =
          context_.download(trial_.pipeline(in).run(context_, in, {.report = &report, .schedule = schedule}));
      const Report::Stage stage = stage_of(report);
      return stage.schedule == schedule && stage.task == outcome.task &&
             std::memcmp(result.row(0), expected_.row(0), result.shape().bytes()) == 0;
    } catch (const DeviceError&) {
      return false;
    }
  }

  Report::Stage measure(const std::string& schedule) const {
    const Pipeline pipeline = trial_.pipeline(in_);
    Report report;
    double best = std::numeric_limits<double>::infinity();
    const Stopwatch watch;
    for (int run = 0; run < 2 || (run < 9 && watch.seconds() < 0.1); ++run) {
      pipeline.run_into(context_, in_, out_, {.report = &report, .schedule = schedule});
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

  const bool vectors = engine.backend->traits().vector_bytes != 0;
  std::vector<std::string> schedules = context.schedules();
  std::erase_if(schedules, [&](const std::string& name) {
    return vectors != (Schedule::named(name, engine.backend->traits(), 4).lanes > 1);
  });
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
    const std::size_t own_side = trial.stage == std::string_view("matmul") ? side / 2 : side;
    const Shape shape{own_side, own_side, trial.channels, trial.type};
    Race race(context, trial, context.upload(noise(shape)), context.allocate(shape));
    // Where a device does not fuse steps, a stencil is a class of work that has been tuned already.
    if (winners.contains(race.outcome.task)) continue;
    for (const std::string& schedule : schedules) {
      if (may_go_on()) race.challenge(schedule);
    }
    winners[race.outcome.task] = race.outcome.best;
    outcomes.push_back(race.outcome);
    if (race.outcome.task == options.only) break;
  }
  if (outcomes.empty())
    throw InvalidArgument(cat("no class of work that is tuned is called ", in_quotes(options.only)));
  engine.tuning.update(winners);
  return outcomes;
}

}  // namespace clfilter
