#include <cmath>
#include <fstream>
#include <iostream>

#include "command/check.hpp"
#include "common/devices.hpp"
#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// On a line of its own, whatever a driver has printed before it.
void tell(const Json& message) {
  if (!(std::cout << "\n" + dump(message, -1) << std::flush)) throw Error("the check has been ended");
}

std::optional<Context> open_or_tell(const std::string& device) {
  try {
    return open_alone({.device = device});
  } catch (const Error& error) {
    tell({{"error", error.what()}});
    return std::nullopt;
  }
}

/// With all the digits that tell values of the type apart. JSON has no NaN and no infinity.
std::string exactly(double value, SampleType type) {
  return words(std::setprecision(size_of(type) == 8 || sample_traits(type).is_integer ? 17 : 9), value);
}

bool is_all_nan(const Image& image) {
  const Shape& shape = image.shape();
  std::size_t k = 0;
  while (k < shape.bytes() / size_of(shape.type) && std::isnan(sample_at(image.row(0), shape.type, k))) ++k;
  return k == shape.bytes() / size_of(shape.type);
}

/// A case with a table is judged by that, as an image with a row for each column.
Image result_of(const CheckCase& job, const Context& context, RunOptions options) {
  std::vector<DataTable> tables;
  options.tables = &tables;
  Image image = job.pipeline.run(context, job.input, options);
  if (tables.empty()) return image;
  const DataTable& table = tables[0];
  // It has one size whatever a device has found, so that two of them can be compared.
  const std::size_t most_rows = job.input.shape().bytes();
  image = Image(Shape{most_rows, table.columns.size(), 1, SampleType::f64});
  for (std::size_t y = 0; y < table.columns.size(); ++y) {
    std::vector<double> values = table.columns[y].values;
    values.resize(most_rows);
    std::ranges::copy(values, image.row<double>(y));
  }
  return image;
}

/// What a case should give, and the device that has given it.
struct Expected {
  Image image;
  std::string device;
};

class Worker {
 public:
  Worker(const Arguments& arguments, Context context)
      : context_(std::move(context)),
        has_reference_(!arguments.has("--program")),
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
        result.update(findings(got, *expected));
        if (result.contains("first") && !bundle_.empty() &&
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
    std::ifstream file(shared_ / words(index), std::ios::binary);
    Expected expected{Image(job.pipeline.output_shape(job.input.shape(), job.out)), ""};
    std::getline(file, expected.device);
    file.read(expected.image.row<char>(0), static_cast<std::streamsize>(expected.image.shape().bytes()));
    return file ? std::optional(std::move(expected)) : std::nullopt;
  }

  Expected share(const Image& image, std::size_t index) const {
    std::ofstream file(shared_ / words(index), std::ios::binary);
    (file << context_.device().id << "\n")
        .write(image.row<char>(0), static_cast<std::streamsize>(image.shape().bytes()));
    if (!file.flush())
      throw FileError(words(shared_.string(), ": cannot write the result for the other devices"));
    return {image, context_.device().id};
  }

  static Json findings(const Image& got, const Expected& expected) {
    const Difference difference = compare(got, expected.image);
    Json result{{"status", difference.samples == 0 ? "same" : "differs"}, {"hash", hash_of(got)}};
    if (difference.samples == 0) return result;
    const SampleType type = got.shape().type;
    result.update({{"samples", difference.samples},
                   {"largest", difference.largest},
                   {"first", {difference.x, difference.y, difference.channel}},
                   {"got", exactly(difference.values[0], type)},
                   {"expected", exactly(difference.values[1], type)},
                   {"against", expected.device},
                   {"ulps", difference.ulps},
                   {"most_ulps", difference.most_ulps}});
    return result;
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
  bool has_reference_;
  std::filesystem::path shared_, bundle_;
};

}  // namespace

void run_check_worker(const Arguments& arguments) {
  const std::optional<Context> context = open_or_tell(arguments.text("--device"));
  if (!context) return;
  Json device = to_json(context->device());
  device.update({{"sources", context->kernel_dir().string()}, {"edited_sources", context->edited_sources()}});
  tell({{"device", device}});
  Worker worker(arguments, *context);
  const std::vector<CheckCase> cases = cases_for(arguments);
  for (std::size_t k = 0; k < cases.size(); ++k)
    worker.check(cases[k], k, static_cast<double>(k) / static_cast<double>(cases.size()));
  tell({{"finished", true}});
}

}  // namespace clfilter::apps
