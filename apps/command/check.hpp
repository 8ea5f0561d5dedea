// The parts of `clfilter check`. docs/same-bytes.md gives the report's format.
#pragma once

#include "command/commands.hpp"
#include "common/check_cases.hpp"
#include "common/json.hpp"

namespace clfilter::apps {

constexpr int check_report_version = 1;

/// The library's cases, or those of --program, as far as --only lets them through.
std::vector<CheckCase> cases_for(const Arguments& arguments);

/// Runs the cases on the last --device, and prints a line of JSON before and after each. The first worker to
/// run a case of --program leaves its result in the folder that --worker names, for the others to be held
/// against.
void run_check_worker(const Arguments& arguments);

/// The report as a CI server reads it.
std::string as_junit(const Json& report);
/// Of a result that is not the same.
std::string describe_result(const Json& result);

/// Each prints its findings, and says whether all is the same.
bool print_check_matrix(const Json& report, std::ostream& out);
bool compare_check_reports(const std::string& first, const std::string& second, std::ostream& out);

}  // namespace clfilter::apps
