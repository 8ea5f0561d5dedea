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

std::size_t read_threads(const std::string& text) {
  const auto threads = read_number<int>(text);
  if (threads < 1 || threads > 4096) throw UsageError(words("there are 1 to 4096 threads, not ", text));
  return threads;
}

std::optional<double> read_nodata(const std::string& text) {
  return text == "none" ? std::nullopt : std::optional(read_number<double>(text));
}

FileOptions file_options(const Arguments& arguments) {
  const std::optional<double> nodata = arguments.get("--nodata", read_nodata).value_or(std::nullopt);
  return {.writing = {.quality = read_level(arguments, "--quality", 1, 100, WriteOptions{}.quality),
                      .compression = read_level(arguments, "--compression", 0, 9, WriteOptions{}.compression),
                      .warn = warn,
                      .tile = read_level(arguments, "--tile", 0, 4096, 0),
                      .cog = arguments.has("--cog")},
          .strip = arguments.has("--strip"),
          .nodata = nodata,
          .ignores_nodata = arguments.has("--nodata") && !nodata,
          .fill = arguments.has("--fill"),
          .out_nodata = arguments.get("--out-nodata", read_number<double>)};
}

/// Whether a step chooses the range of its result, so that a dark or a clipped picture is no surprise.
bool sets_range(const Arguments& arguments) {
  using enum Effect::Levels;
  return std::ranges::any_of(operations(), [&](const Operation* operation) {
    const Effect::Levels levels = operation->effect.levels;
    return arguments.has(operation->option) && (operation->sets_range || operation->takes_labels ||
                                                levels == stretches || levels == masks || levels == states);
  });
}

/// Whether a step that could take decibels gets the file's own samples, and has not been told which they are.
bool takes_powers(const Arguments& arguments) {
  for (const Given& given : arguments.options) {
    const auto operation = std::ranges::find(operations(), given.name, &Operation::option);
    if (operation == operations().end()) continue;
    if ((*operation)->effect.levels == Effect::Levels::states) break;
    const Parameter* domain = (*operation)->find("domain");
    if (domain != nullptr && std::ranges::count(domain->choices, "db") != 0)
      return !arguments.has("--domain");
  }
  return false;
}

/// Puts a file's name before an error that has none.
template <class Action>
auto naming(const std::string& file, Action&& action) {
  try {
    return action();
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    throw Error(words(file, ": ", error.what()));
  }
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
      reading_(reading_of(arguments).options),
      files_read_(files_read(arguments)),
      options_(file_options(arguments)),
      timed_(arguments.has("--time")),
      batch_(is_batch(arguments)),
      any_grid_(arguments.has("--any-grid")),
      sets_range_(sets_range(arguments)),
      has_program_(arguments.has("--program")),
      takes_powers_(takes_powers(arguments)),
      pipeline_(read_steps(arguments)) {
  const ContextOptions options{
      .device = arguments.text("--device"),
      .max_memory = arguments.get("--max-memory", read_size).value_or(0),
      .warn = warn,
      .threads = arguments.get("--threads", read_threads).value_or(0),
      .waits_for_builds = true,
      .before_building = [] { show_status("building programs for the device, once"); }};
  context_ = std::async(std::launch::async, [options] { return Context(options); }).share();
}

Job::~Job() {
  context_.wait();
  [[gnu::used]] static const auto* const kept = new (std::nothrow) std::shared_future<Context>(context_);
}

Report Job::filter(ImageReader& reader, const std::string& in, const std::string& out, Format format,
                   const std::function<void(double)>& progress, std::vector<DataTable>& tables) const {
  const auto warn_of_file = [&](const std::string& message) {
    warn(batch_ ? words(in, ": ", message) : message);
  };
  const Metadata& metadata = reader.info().metadata;
  const std::optional<double> nodata =
      options_.nodata || options_.ignores_nodata ? options_.nodata : metadata.nodata;
  SampleWatch watch(
      {.nodata = nodata,
       .of_nan = !nodata && !options_.ignores_nodata && !marks_missing(metadata, reader.shape().type),
       .of_range = !sets_range_,
       .of_nothing = has_program_,
       .of_decibels = takes_powers_});
  std::optional<Uninterrupted> whole;
  FileOptions options = options_;
  options.writing.format = format;
  // Waiting for the disk is worth its time only if the old OUT could not be made again.
  options.writing.flushes = std::ranges::any_of(files_read_, [&](const std::string& read) {
    std::error_code absent;
    return std::filesystem::equivalent(as_path(read), as_path(out), absent);
  });
  options.see_input = [&](ConstView rows) { watch.see_input(rows); };
  options.see_output = [&](ConstView rows) { watch.see_output(rows); };
  options.before_finishing = [&] {
    if (out != "-") whole.emplace();
  };
  Report report;
  filter_file(context(), pipeline_, reader, as_path(out == "-" ? standard_output_path : out), options,
              {.type = type_,
               .progress = [&](double done) { return progress(done), true; },
               .warn = warn_of_file,
               .report = timed_ ? &report : nullptr,
               .any_grid = any_grid_,
               .tables = &tables});
  std::ranges::for_each(watch.warnings(), warn_of_file);
  return report;
}

void Job::explain(const std::string& in, std::optional<Format> format) const {
  const ImageInfo info = read_info(as_path(path_of_input(in)), reading_);
  FileOptions options = options_;
  options.writing.format = format;
  const RunOptions run{.type = type_, .any_grid = any_grid_};
  const Context& opened = context();
  std::cout << (batch_ ? words(in, "\n") : "")
            << to_string(naming(in, [&] { return explain_file(opened, pipeline_, info, options, run); }));
}

std::vector<DataTable> Job::run(const std::string& in, const std::string& out, Format format,
                                const std::function<void(double)>& progress) const {
  const bool is_a_picture = format == Format::png || format == Format::jpeg || format == Format::ppm;
  if (in == "-" && out == "-" && is_a_picture && !reading_.series) return run_on_frames(format, progress);
  const auto open = [&] { return std::make_unique<ImageReader>(as_path(path_of_input(in)), reading_); };
  return run_on(open, in, out, format, progress, timed_);
}

std::vector<DataTable> Job::run_on_frames(Format format, const std::function<void(double)>& progress) const {
  PictureStream stream(as_path(standard_input_path));
  std::vector<DataTable> all;
  for (std::size_t frame = 0; const auto picture = stream.next(); ++frame) {
    const std::string name = words(standard_input_path, frame > 0 ? words(", picture ", frame + 1) : "");
    const auto open = [&] { return std::make_unique<ImageReader>(*picture, name, reading_); };
    for (DataTable& table : run_on(open, frame > 0 ? name : "-", "-", format,
                                   frame > 0 ? [](double) {} : progress, timed_ && frame == 0)) {
      std::vector<double>& frames =
          std::ranges::find(table.columns, "frame", &DataTable::Column::name)->values;
      for (double& number : frames) number += static_cast<double>(frame);
      all.push_back(std::move(table));
    }
  }
  return all;
}

std::vector<DataTable> Job::run_on(const std::function<std::unique_ptr<ImageReader>()>& open,
                                   const std::string& in, const std::string& out, Format format,
                                   const std::function<void(double)>& progress, bool shows_time) const {
  Laps laps;
  const std::unique_ptr<ImageReader> opened = open();
  ImageReader& reader = *opened;
  Table times{{"open", laps.next(), words(in, ", ", to_string(reader.shape()))}};
  FileOptions options = options_;
  options.writing.format = format;
  const ImageInfo result = naming(in, [&] {
    return info_of_result(pipeline_, reader.info(), options, {.type = type_, .any_grid = any_grid_});
  });
  naming(out, [&] { require_writable(format, result.shape, result.metadata); });
  context();
  const std::string opening = laps.next();
  std::vector<DataTable> tables;
  const Report report = naming(in, [&] { return filter(reader, in, out, format, progress, tables); });

  times.push_back({"device", opening, report.device});
  const Statistics counts = context().statistics();
  times.push_back({"read, filter and write", laps.next(),
                   words(report.bands, report.bands == 1 ? " band, " : " bands, ", counts.programs_built,
                         " programs built, ", counts.programs_loaded, " from the cache, ",
                         fixed(static_cast<double>(counts.peak_memory) / 0x1p20, 1), " MiB on the device")});
  for (const Report::Stage& stage : report.stages) {
    times.push_back({"  " + stage.name, fixed(stage.seconds * 1e3, 3) + " ms",
                     words(stage.method, stage.method.empty() || stage.task.empty() ? "" : ": ", stage.task,
                           stage.task.empty() ? "" : " by ", stage.schedule,
                           stage.task.empty() || stage.note.empty() ? "" : "; ", stage.note)});
  }
  if (shows_time) print_to_stderr(to_text(times));
  return tables;
}

}  // namespace clfilter::apps
