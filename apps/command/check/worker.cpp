#include <cmath>
#include <fstream>
#include <iostream>
#include <set>

#include "command/check/check.hpp"
#include "common/devices.hpp"
#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

std::optional<Context> open_or_tell(const std::string& device) {
  try {
    return open_alone({.device = device});
  } catch (const Error& error) {
    tell({{"error", error.what()}});
    return std::nullopt;
  }
}

/// A case with a table is judged by that, as an image with a row for each column.
Image result_of(const CheckCase& job, const Context& context, RunOptions options) {
  std::vector<DataTable> tables;
  options.tables = &tables;
  Image image = job.pipeline.run(context, job.input, options);
  if (tables.empty()) return image;
  const DataTable& table = tables[0];
  const std::size_t most_rows = std::max<std::size_t>(table.columns[0].values.size(), 1);
  image = Image(Shape{most_rows, table.columns.size(), 1, SampleType::f64});
  for (std::size_t y = 0; y < table.columns.size(); ++y) {
    std::vector<double> values = table.columns[y].values;
    values.resize(most_rows);
    std::ranges::copy(values, image.row<double>(y));
  }
  return image;
}

/// Of the second of two runs, from host memory to host memory.
double milliseconds_of(const std::function<void()>& run) {
  run();
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

class Worker {
 public:
  Worker(const Arguments& arguments, Context context)
      : context_(std::move(context)),
        has_reference_(!arguments.has("--program")),
        is_timed_(checked_by(arguments) == Checked::chain),
        tolerance_(tolerance_in(arguments)),
        shared_(as_path(arguments.text("--worker"))),
        bundle_(as_path(arguments.text("--bundle"))) {}

  void check(const CheckCase& job, std::size_t index, double done) {
    std::optional<Expected> expected = expected_of(job, index);
    std::vector<std::string> schedules =
        job.every_schedule ? context_.schedules() : std::vector<std::string>{};
    schedules.insert(schedules.begin(), "");
    for (const std::string& schedule : schedules) {
      tell({{"begins", job.name}, {"done", done}});
      Json result{{"case", job.name}, {"schedule", schedule}};
      try {
        Report report;
        const Image got =
            result_of(job, context_, {.type = job.out, .report = &report, .schedule = schedule});
        if (!schedule.empty() && std::ranges::count(report.stages, schedule, &Report::Stage::schedule) == 0)
          continue;
        if (!has_reference_ && is_all_nan(got))
          throw Error("every result is NaN, as it is from a tap outside the window");
        if (!expected) expected = share(got, index);
        result.update(findings_of(got, *expected, tolerance_));
        if (result.contains("map") && !mapped_.insert(job.name.substr(0, job.name.find('/'))).second)
          result.erase("map");
        if (is_timed_) result.update(times_of(job));
        if (is_fault(result) && !bundle_.empty() &&
            got.shape() == job.pipeline.output_shape(job.input.shape(), job.out))
          result.update(make_bundle(job, expected->image, schedule));
      } catch (const Unsupported& error) {
        result.update({{"status", "unsupported"}, {"error", error.what()}});
      } catch (const Error& error) {
        result.update({{"status", "failed"}, {"error", error.what()}});
      }
      tell({{"result", result}});
      if (!has_reference_ && result["status"] == "failed")
        return;  // A user's filter would fail to build again.
    }
  }

 private:
  std::optional<Expected> expected_of(const CheckCase& job, std::size_t index) const {
    if (has_reference_) return Expected{result_of(job, reference_, {.type = job.out}), "reference"};
    std::string device;
    if (!std::getline(std::ifstream(shared_ / words(index)), device)) return std::nullopt;
    return Expected{read_image(shared_ / words(index, ".tif")), device};
  }

  Expected share(const Image& image, std::size_t index) const {
    write_image(shared_ / words(index, ".tif"), image.view(), {.compression = 0});
    if (!(std::ofstream(shared_ / words(index)) << context_.device().id << std::flush))
      throw FileError(words(shared_.string(), ": cannot write the result for the other devices"));
    return {image, context_.device().id};
  }

  Json times_of(const CheckCase& job) const {
    return {{"ms", milliseconds_of([&] { result_of(job, context_, {.type = job.out}); })},
            {"copy_ms", milliseconds_of([&] { Pipeline().run(context_, job.input.view()); })}};
  }

  /// For the first difference only.
  Json make_bundle(const CheckCase& job, const Image& expected, const std::string& schedule) {
    const std::filesystem::path folder = std::exchange(bundle_, {});
    try {
      write_bundle(folder, context_, job.pipeline, job.input, expected, schedule);
      return {{"bundle", folder.string()}};
    } catch (const Error& error) {
      return {{"error", words("; no bundle: ", error.what())}};
    }
  }

  Context context_;
  Context reference_{{.device = "reference"}};
  bool has_reference_, is_timed_;
  Tolerance tolerance_;
  std::set<std::string> mapped_;  ///< The operations of which a difference has been drawn. One is enough.
  std::filesystem::path shared_, bundle_;
};

}  // namespace

/// On a line of its own, whatever a driver has printed before it.
void tell(const Json& message) {
  if (!(std::cerr << words("\n", dump(message, -1)) << std::flush)) throw Error("the check has been ended");
}

void run_check_worker(const Arguments& arguments) {
  const std::optional<Context> context = open_or_tell(arguments.text("--device"));
  if (!context) return;
  Json device = to_json(context->device());
  if (!arguments.has("--source"))
    device.update(
        {{"sources", context->kernel_dir().string()}, {"edited_sources", context->edited_sources()}});
  tell({{"device", device}});
  if (arguments.has("--source")) {
    try {
      if (context->device().backend != "opencl")
        throw UsageError(words(context->device().id, " does not run OpenCL C"));
      run_source_worker(arguments, *context);
    } catch (const UsageError& error) {
      tell({{"usage", error.what()}});
    }
  } else {
    Worker worker(arguments, *context);
    const std::vector<CheckCase> cases = cases_for(arguments);
    for (std::size_t k = 0; k < cases.size(); ++k)
      worker.check(cases[k], k, static_cast<double>(k) / static_cast<double>(cases.size()));
  }
  tell({{"finished", true}});
}

}  // namespace clfilter::apps
