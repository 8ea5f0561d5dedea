#include <fstream>
#include <iostream>

#include "benchmark/measure.hpp"
#include "benchmark/tables.hpp"
#include "common/arguments.hpp"
#include "common/devices.hpp"

namespace clfilter::apps {
namespace {

const char* const benchmark_usage =
    R"(Times the operations on resident random data: medians of warm runs by the device's timers, in milliseconds.
Each program is checked against the reference on a small image. Except under --brief and --sweep, each timed
output is also checked against the naive schedule's.

Usage: clfilter-benchmark [OPTIONS])";

void run_device(const Arguments& arguments, const std::string& name, Json& report) {
  const Context context = open_alone({.device = name});
  const DeviceInfo& device = context.device();
  if (device.kind == DeviceKind::reference)
    throw UsageError("the reference is timed beside each device; name another");
  const std::size_t side = arguments.get("--size", read_number<std::size_t>)
                               .value_or(device.kind == DeviceKind::discrete_gpu ? 8192 : 4096);
  std::vector<BenchmarkCase> cases = arguments.has("--sweep") ? sweep_cases(side) : main_cases(side);
  const std::vector<std::string> only = arguments.all("--only");
  std::erase_if(cases, [&](const BenchmarkCase& job) {
    const auto names_it = [&](const std::string& start) { return (job.name + "$").starts_with(start); };
    const bool skipped = job.shape.type == SampleType::f64 && !device.fp64;
    if (skipped) std::cout << job.name << " is skipped: " << device.id << " has no f64\n";
    return skipped || (!only.empty() && std::ranges::none_of(only, names_it));
  });

  MeasureOptions options{.baselines = !arguments.has("--brief") && !arguments.has("--sweep"),
                         .dump = arguments.text("--dump")};
  for (const std::string& schedule : context.schedules()) {
    const auto names_it = [&](const std::string& start) {
      return start == "all" || schedule.starts_with(start);
    };
    if (std::ranges::any_of(arguments.all("--schedule"), names_it)) options.schedules.push_back(schedule);
  }
  prepare(context, cases, options);
  report["devices"].push_back(to_json(device));
  for (const BenchmarkCase& job : cases) {
    for (Json& result : measure(context, job, options)) report["results"].push_back(std::move(result));
  }
  std::cout << device.id << "  " << device.name << " (" << device.platform << ", " << device.driver << "), "
            << side << " x " << side << "\n"
            << to_text((arguments.has("--sweep") ? sweep_table : device_table)(report["results"],
                                                                               report["devices"].back()))
            << std::endl;
}

void run_benchmark(std::span<const std::string> line) {
  const auto arguments =
      Arguments::parse({benchmark_usage,
                        {{"--device", "D", "A device to time. Several are shown side by side"},
                         {"--size", "N", "The images' side (default: 8192 on a discrete GPU, else 4096)"},
                         {"--only", "NAME", "Only the cases whose names start so. $ is a name's end"},
                         {"--schedule", "NAME", "Time each schedule whose name starts so, or all"},
                         {"--brief", "", "Leave out the naive schedule, the reference and the transfers"},
                         {"--sweep", "", "Time series of windows, channels, types, borders, views and sizes"},
                         {"--json", "FILE", "Also write the results there"},
                         {"--dump", "DIR", "Leave the last case's input, output and weights there"}}},
                       line);
  if (!arguments) return;
  arguments->require_no_files();
  Json report{{"clfilter", version()}, {"devices", Json::array()}, {"results", Json::array()}};
  const std::vector<std::string> names =
      arguments->has("--device") ? arguments->all("--device") : std::vector<std::string>{""};
  for (const std::string& name : names) run_device(*arguments, name, report);
  if (names.size() > 1 && !arguments->has("--schedule")) std::cout << to_text(side_by_side(report));
  if (arguments->has("--json") && !(std::ofstream(arguments->text("--json")) << dump(report) << std::flush)) {
    throw FileError(arguments->text("--json") + ": cannot write");
  }
}

}  // namespace
}  // namespace clfilter::apps

int main(int argc, char** argv) {
  try {
    clfilter::apps::run_benchmark(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clfilter-benchmark: " << error.what() << "\n";
    return dynamic_cast<const clfilter::apps::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
