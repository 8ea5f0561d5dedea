#include "command/job.hpp"

#include <cmath>
#include <iostream>
#include <utility>

#include "command/steps.hpp"
#include "command/terminal.hpp"
#include "command/watch.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

/// As in 64M, 1.5G or 512MiB.
std::size_t read_size(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit(end, text.data() + text.size());
  for (char& c : unit) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  for (int power = 0; power <= 4 && error == std::errc{}; ++power) {
    const std::string prefix = std::array{"", "K", "M", "G", "T"}.at(power);
    const double bytes = std::ldexp(number, 10 * power);
    if ((unit == prefix || unit == prefix + "B" || unit == prefix + "IB") && bytes >= 1 && bytes < 0x1p63)
      return static_cast<std::size_t>(bytes);
  }
  throw UsageError(words("'", text, "' is not a size above 0, such as 64M or 2G"));
}

int read_level(const Arguments& arguments, std::string_view name, int lowest, int highest, int otherwise) {
  const int level = arguments.get(name, read_number<int>).value_or(otherwise);
  if (level < lowest || level > highest)
    throw UsageError(words(name, " is ", lowest, " to ", highest, ", not ", level));
  return level;
}

std::optional<double> read_nodata(const std::string& text) {
  return text == "none" ? std::nullopt : std::optional(read_number<double>(text));
}

class Laps {
 public:
  /// The milliseconds since the last call.
  std::string next() {
    const auto now = std::chrono::steady_clock::now();
    return fixed(std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count(), 3) +
           " ms";
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace

Job::Job(const Arguments& arguments)
    : type_(arguments.get("--type", parse_sample_type)),
      axes_(arguments.text("--axes")),
      writing_{read_level(arguments, "--quality", 1, 100, WriteOptions{}.quality),
               read_level(arguments, "--compression", 0, 9, WriteOptions{}.compression), warn},
      timed_(arguments.has("--time")),
      batch_(arguments.has("--out-dir")),
      sets_range_(arguments.has("--rescale") || arguments.has("--threshold")),
      names_nodata_(arguments.has("--nodata")),
      nodata_(arguments.get("--nodata", read_nodata).value_or(std::nullopt)),
      fills_(arguments.has("--fill")),
      pipeline_(read_steps(arguments)) {
  const ContextOptions options{.device = arguments.text("--device"),
                               .max_memory = arguments.get("--max-memory", read_size).value_or(0),
                               .warn = warn};
  context_ = std::async(std::launch::async, [options] { return Context(options); }).share();
}

Job::~Job() {
  context_.wait();
  [[gnu::used]] static const auto* const kept = new (std::nothrow) std::shared_future<Context>(context_);
}

Pipeline Job::pipeline_for_input() const {
  if (fills_ && !nodata_)
    throw Error("--fill needs to know which samples are missing; give --nodata V or --nodata nan");
  return nodata_ ? Pipeline(pipeline_).nodata({.value = nodata_, .fill = fills_}) : pipeline_;
}

void Job::run(const std::string& in, const std::string& out, Format format,
              const std::function<void(double)>& progress) const {
  Laps laps;
  std::optional<Image> image = read_input(in, axes_);
  Table times{{"read", laps.next(), words(in, ", ", to_string(image->shape()))}};
  const std::string* at_fault = &in;
  Report report;
  const auto warn_of_file = [&](const std::string& message) {
    warn(batch_ ? words(in, ": ", message) : message);
  };
  SampleWatch watch;
  watch.see_input(*image);
  if (watch.has_seen_nan() && !names_nodata_)
    warn_of_file(
        "the input holds NaN, which spreads to the results around it; if it marks missing samples, give "
        "--nodata nan");
  try {
    const Pipeline pipeline = pipeline_for_input();
    const Shape shape = pipeline.output_shape(image->shape(), type_);
    at_fault = &out;
    require_writable(format, shape);
    at_fault = nullptr;
    const DeviceInfo& device = context().device();
    times.push_back({"device", laps.next(), words(device.id, ", ", device.name)});
    at_fault = &in;
    image = pipeline.run(context(), *image,
                         {.type = type_,
                          .progress = [&](double done) { return progress(done), true; },
                          .warn = warn_of_file,
                          .report = timed_ ? &report : nullptr});
  } catch (const Error& error) {
    if (at_fault == nullptr) throw;
    throw Error(words(*at_fault, ": ", error.what()));
  }
  watch.see_output(*image);
  if (const auto warning = watch.warning_of_range(); warning && !sets_range_) warn_of_file(*warning);
  const Statistics counts = context().statistics();
  times.push_back({"filter", laps.next(),
                   words(report.bands, report.bands == 1 ? " band, " : " bands, ", counts.programs_built,
                         " programs built, ", counts.programs_loaded, " from the cache, ",
                         fixed(static_cast<double>(counts.peak_memory) / 0x1p20, 1), " MiB on the device")});
  for (const Report::Stage& stage : report.stages) {
    times.push_back({"  " + stage.name, fixed(stage.seconds * 1e3, 3) + " ms",
                     words(stage.task, stage.task.empty() ? "" : " by ", stage.schedule,
                           stage.task.empty() || stage.note.empty() ? "" : "; ", stage.note)});
  }
  write(*image, out, format);
  times.push_back({"write", laps.next(), out});
  if (timed_) print_to_stderr(to_text(times));
}

void Job::write(const Image& image, const std::string& out, Format format) const {
  if (out == "-") {
    const std::vector<std::byte> file = encode_image(format, image, writing_);
    std::cout.write(reinterpret_cast<const char*>(file.data()), std::ssize(file));
    return;
  }
  const Uninterrupted whole;
  write_image(out, image, writing_);
}

}  // namespace clfilter::apps
