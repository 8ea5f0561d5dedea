#include "benchmark/measure.hpp"

#include "common/samples.hpp"
#include "common/table.hpp"
#include "common/threads.hpp"

namespace clfilter::apps {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Of at least 3 runs after a warm-up, and up to 31 within half a second.
double median_of(const std::function<double()>& run) {
  run();
  std::vector<double> times;
  for (const auto start = Clock::now();
       times.size() < 3 || (times.size() < 31 && milliseconds_since(start) < 500);)
    times.push_back(run());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// The operation's own stage: SRAD has others around it, which do not repeat.
Report::Stage main_stage(const Report& report) {
  const auto named =
      std::ranges::find_if(report.stages, [](const Report::Stage& stage) { return !stage.task.empty(); });
  return named != report.stages.end() ? *named : report.stages.back();
}

Report::Stage run_once(const Context& context, const Pipeline& pipeline, const DeviceImage& in,
                       const DeviceImage& out, const std::string& schedule) {
  Report report;
  pipeline.run_into(context, in, out, {.report = &report, .schedule = schedule});
  return main_stage(report);
}

Shape small_like(Shape shape) {
  shape.width = shape.height == 1 ? 40000 : 200;
  shape.height = shape.height == 1 ? 1 : 200;
  return shape;
}

void require_same(const Image& got, const Image& expected, const std::string& what) {
  const Difference difference = compare(got, expected);
  if (difference.samples != 0)
    throw Error(words(what, ": ", difference.samples, " samples are wrong, the first at ", difference.x, ",",
                      difference.y));
}

Image run_small(const Context& context, const BenchmarkCase& job, const std::string& schedule) {
  const DeviceImage in = context.upload(random_image(small_like(job.shape), 1));
  return context.download(job.pipeline(in).run(context, in, {.schedule = schedule}));
}

/// Timed on the small image, and scaled up by the work.
double reference_milliseconds(const BenchmarkCase& job) {
  const Context reference({.device = "reference"});
  const DeviceImage in = reference.upload(random_image(small_like(job.shape), 1));
  const Pipeline pipeline = job.pipeline(in);
  const auto start = Clock::now();
  pipeline.run(reference, in);
  const double pixels = static_cast<double>(job.shape.bytes()) / static_cast<double>(in.shape().bytes());
  return milliseconds_since(start) * (job.name.starts_with("matmul") ? pixels * std::sqrt(pixels) : pixels);
}

/// From host memory to host memory, by the wall clock.
double host_milliseconds(const Context& context, const Pipeline& pipeline, ConstView in, View out,
                         const std::string& schedule) {
  return median_of([&] {
    const auto start = Clock::now();
    pipeline.run_into(context, in, out, {.schedule = schedule});
    return milliseconds_since(start);
  });
}

double inset_milliseconds(const Context& context, const Pipeline& pipeline, Shape shape, std::size_t inset,
                          const std::string& schedule) {
  const Rect area{inset, 0, shape.width, shape.height};
  shape.width += inset;
  const Image in = random_image(shape, 1);
  Image out(shape);
  return host_milliseconds(context, pipeline, in.view().crop(area), out.view().crop(area), schedule);
}

std::vector<std::string> schedules_for(const BenchmarkCase& job, const MeasureOptions& options) {
  return options.schedules.empty() ? std::vector{job.schedule} : options.schedules;
}

}  // namespace

void prepare(const Context& context, const std::vector<BenchmarkCase>& cases, const MeasureOptions& options) {
  const Context reference({.device = "reference"});
  std::vector<std::pair<const BenchmarkCase*, std::string>> runs;
  for (const BenchmarkCase& job : cases) {
    for (const std::string& schedule : schedules_for(job, options)) runs.emplace_back(&job, schedule);
    if (options.baselines) runs.emplace_back(&job, job.naive);
  }
  share_out(runs.size(), std::thread::hardware_concurrency(), [&](std::size_t k) {
    const auto& [job, schedule] = runs[k];
    require_same(run_small(context, *job, schedule), run_small(reference, *job, ""),
                 words(job->name, " ", schedule));
  });
}

std::vector<Json> measure(const Context& context, const BenchmarkCase& job, const MeasureOptions& options) {
  const Image input = random_image(job.shape, 1);
  const DeviceImage in = context.upload(input);
  const Pipeline pipeline = job.pipeline(job.kernel ? in : context.upload(input));
  const DeviceImage out = context.allocate(pipeline.output_shape(job.shape));
  const DeviceImage copy = out.shape() == in.shape() ? out : context.allocate(in.shape());
  Json common{{"case", job.name},
              {"device", context.device().id},
              {"shape", to_string(job.shape)},
              {"samples", job.shape.row_samples() * job.shape.height}};
  if (job.side != 0) common["side"] = job.side;
  common["copy_ms"] = median_of([&] { return run_once(context, Pipeline(), in, copy, "").seconds * 1e3; });

  std::optional<Image> expected;
  if (options.baselines) {
    common["naive_ms"] = run_once(context, pipeline, in, out, job.naive).seconds * 1e3 / job.iterations;
    common["reference_ms"] = reference_milliseconds(job) / job.iterations;
    expected = context.download(out);
    Image output(out.shape());
    common["host_ms"] = host_milliseconds(context, pipeline, input, output, job.schedule);
    require_same(output, *expected, job.name + " from host memory");
  }

  std::vector<Json> results;
  for (const std::string& schedule : schedules_for(job, options)) {
    const std::string used = run_once(context, pipeline, in, out, schedule).schedule;
    if (!schedule.empty() && used != schedule) continue;
    Json& result = results.emplace_back(common);
    result["schedule"] = used;
    const auto once = [&] {
      return run_once(context, pipeline, in, out, schedule).seconds * 1e3 / job.iterations;
    };
    result["ms"] =
        job.inset ? inset_milliseconds(context, pipeline, job.shape, *job.inset, schedule) : median_of(once);
    if (expected) require_same(context.download(out), *expected, words(job.name, " ", used));
  }

  if (!options.dump.empty()) {
    write_image(options.dump / "in.npy", input);
    write_image(options.dump / "out.npy", context.download(out));
    if (const auto& kernel = job.kernel) {
      const Shape shape{static_cast<std::size_t>(kernel->size().width),
                        static_cast<std::size_t>(kernel->size().height), 1, SampleType::f64};
      std::vector<double> weights = kernel->weights();
      for (double& weight : weights) weight *= kernel->scale();
      write_image(options.dump / "weights.npy", Image(ConstView(weights.data(), shape)));
    }
  }
  return results;
}

}  // namespace clfilter::apps
