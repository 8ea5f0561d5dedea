// The parts of `clfilter check`. docs/same-bytes.md gives the report's format.
#pragma once

#include "command/check/findings.hpp"
#include "command/commands.hpp"
#include "common/check_cases.hpp"

namespace clfilter::apps {

constexpr int check_report_version = 1;

/// What a command line asks to have checked.
enum class Checked { library, programs, chain, source };
Checked checked_by(const Arguments& arguments);

/// Of all but --source, as far as --only lets them through.
std::vector<CheckCase> cases_for(const Arguments& arguments);

/// Checks each device in a process of its own, so that a driver that crashes or hangs costs only its column.
Json check_devices(const Arguments& arguments);

/// That process. It takes the last --device, and tells what it begins and what it finds. It may leave results
/// in the folder that --worker names, for others to be held against.
void run_check_worker(const Arguments& arguments);
/// From a worker to the process that has started it.
void tell(const Json& message);

/// For --source: before any device is opened, in each worker, and after the last of those.
void require_sound_source(const Arguments& arguments);
void run_source_worker(const Arguments& arguments, const Context& context);
void judge_source(Json& report, const Arguments& arguments, const std::filesystem::path& shared);

/// One report of several, whose devices are held against one another. It prints its findings.
Json compare_reports(const std::vector<std::string>& files, const Tolerance& tolerance, std::ostream& out);

/// What a reader is shown of a report.
struct Summary {
  struct Fault {
    std::string text;
    std::vector<std::string> map{};  ///< As a SampleMap has it. It may be empty.
  };

  explicit Summary(const Json& report);

  std::string heading, job;
  Table devices, matrix, times;  ///< The first row of each has its headings. `times` may be empty.
  std::vector<std::string> remarks;
  std::vector<Fault> faults;
  bool passes;
};

std::string as_text(const Summary& summary);
std::string as_markdown(const Summary& summary);
std::string as_html(const Summary& summary);
/// The report as a CI server reads it.
std::string as_junit(const Json& report);

}  // namespace clfilter::apps
