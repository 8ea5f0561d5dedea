// The parts of `clfilter check`. docs/same-bytes.md gives the report's format.
#pragma once

#include "command/commands.hpp"
#include "common/json.hpp"

namespace clfilter::apps {

constexpr int check_report_version = 1;

/// Runs the cases whose names start with `only` on one device, and prints a line of JSON before and after
/// each.
void run_check_worker(const std::string& device, const std::string& only);

/// Each prints its findings, and says whether all is the same.
bool print_check_matrix(const Json& report, std::ostream& out);
bool compare_check_reports(const std::string& first, const std::string& second, std::ostream& out);

}  // namespace clfilter::apps
