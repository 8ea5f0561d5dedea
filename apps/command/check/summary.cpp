// What a reader is shown of a report, and that as text for a terminal.

#include <map>

#include "command/check/check.hpp"

namespace clfilter::apps {
namespace {

std::string operation_of(const Json& result) {
  const std::string name = result.at("case");
  return name.substr(0, name.find('/'));
}

bool is_the_librarys(const Json& result) {
  const std::string name = operation_of(result);
  if (name == "backward") return true;  // The cases of the gradients belong to no operation.
  return name != "program" && std::ranges::count(operations(), name, &Operation::name) != 0;
}

Summary::Fault fault_of(const Json& device, const Json& result) {
  const std::string schedule = result.value("schedule", "");
  const bool is_named_in_full = is_the_librarys(result) || operation_of(result) == "program";
  std::string text =
      words(device.value("id", ""), ": ", is_named_in_full ? result.value("case", "") : operation_of(result),
            result.contains("argument") ? words(" (", result.value("argument", ""), ")") : "",
            schedule.empty() ? "" : " by ", schedule, ": ", describe_result(result));
  if (result.contains("bundle")) text += words("\n    the bundle is in ", result.value("bundle", ""));
  if (is_the_librarys(result))
    text += words("\n    ", device.contains("icd") ? words("OCL_ICD_VENDORS=", device["icd"], " ") : "",
                  "clfilter check --device ", device.value("own_id", device.value("id", "")), " --only ",
                  result.value("case", ""));
  return {text, result.value("map", std::vector<std::string>())};
}

void add_remarks_on(const Json& device, std::vector<std::string>& remarks) {
  const std::string start = words(device.value("id", ""), ": ");
  if (!device.value("native_fma", true) && device.contains("sources"))
    remarks.push_back(start + "fma is emulated, which gives the same bytes but is slow");
  if (const auto edited = device.value("edited_sources", std::vector<std::string>()); !edited.empty())
    remarks.push_back(words(start, "these files in ", device.value("sources", ""),
                            " are not the installed ones: ", joined(edited, ", ")));
  for (const std::string& warning : device.value("warnings", std::vector<std::string>()))
    remarks.push_back(words(start, "the driver says: ", warning));
  for (const Json& result : device.at("results")) {
    if (is_the_librarys(result) || operation_of(result) == "program") continue;
    if (result.at("status") == "unsupported")
      remarks.push_back(words(device.value("id", ""), " is skipped: ", describe_result(result)));
    if (result.at("status") == "close")
      remarks.push_back(
          words(start, operation_of(result), " is within the tolerance: ", describe_result(result)));
  }
}

/// One cell of the matrix. The first fault behind it goes to `faults`.
std::string cell_for(const Json& device, const std::string& operation, std::vector<Summary::Fault>& faults) {
  std::map<std::string, std::size_t> counts;
  std::size_t total = 0;
  std::vector<std::string> findings;
  for (const Json& result : device.at("results")) {
    if (operation_of(result) != operation) continue;
    ++total;
    if (counts[result.at("status")]++ == 0 && is_fault(result)) faults.push_back(fault_of(device, result));
    findings = result.value("findings", findings);
  }
  if (!findings.empty()) return joined(findings, ", ");
  for (const char* status : {"differs", "failed"}) {
    if (counts[status] > 0)
      return total == 1 ? status : words(status, " (", counts[status], " of ", total, ")");
  }
  if (device.contains("failure") && (total == 0 || operation_of(device["results"].back()) == operation))
    return "failed";
  if (total == 0) return "not run";
  if (counts["unsupported"] == total) return "unsupported";
  const char* verdict = operation == "kernel" ? "runs" : counts["close"] > 0 ? "close" : "same";
  return counts["unsupported"] == 0
             ? verdict
             : words(verdict, " (", counts["unsupported"], " of ", total, " unsupported)");
}

}  // namespace

Summary::Summary(const Json& report)
    : heading(words("clfilter ", report.value("clfilter", ""), " on ", report.value("system", ""))),
      job(report.value("job", "")),
      devices{{"device", "name", "platform", "driver", "results"}},
      matrix{{""}} {
  for (const Json& device : report.at("devices")) {
    const std::string id = device.value("id", "");
    devices.push_back({id, device.value("name", ""), device.value("platform", ""), device.value("driver", ""),
                       words(device.at("results").size())});
    matrix[0].push_back(id);
    add_remarks_on(device, remarks);
    if (device.contains("failure"))
      faults.push_back(
          {words(id, " (", device.value("name", ""), "): failed: ", device.value("failure", ""))});
    for (const Json& result : device.at("results")) {
      const auto named = [&](const auto& row) { return row[0] == operation_of(result); };
      if (std::ranges::none_of(matrix, named)) matrix.push_back({operation_of(result)});
      if (!result.contains("ms")) continue;
      if (times.empty()) times.push_back({"device", "time, ms", "a copy, ms"});
      times.push_back({id, fixed(result.at("ms"), 3), fixed(result.at("copy_ms"), 3)});
    }
  }
  for (auto row = matrix.begin() + 1; row != matrix.end(); ++row) {
    for (const Json& device : report.at("devices")) row->push_back(cell_for(device, row->front(), faults));
  }
  for (const Json& device : report.value("skipped", Json::array()))
    remarks.push_back(words(device.value("id", ""), " is skipped: ", device.value("reason", "")));
  const auto has_results = [](const Json& device) {
    return std::ranges::any_of(device.at("results"),
                               [](const Json& result) { return result.contains("hash"); });
  };
  if (!job.empty() && !report.contains("expect") &&
      std::ranges::count_if(report["devices"], has_results) == 1)
    remarks.emplace_back("only one device has run the kernel, so no other confirms its results");
  for (const char* allowance : {"ulps", "tolerance"}) {
    if (report.contains(allowance))
      remarks.push_back(
          words("differences are allowed up to --", allowance, " ", report.value(allowance, 0.0)));
  }
  for (const std::string& hazard : report.value("hazards", std::vector<std::string>()))
    remarks.push_back(hazard);
  if (report.contains("failure")) faults.push_back({report.value("failure", "")});
  passes = faults.empty();
}

std::string as_text(const Summary& summary) {
  std::string text = words(summary.heading, "\n", to_text(summary.devices), "\n", to_text(summary.matrix));
  if (!summary.times.empty()) text += words("\n", to_text(summary.times));
  if (!summary.remarks.empty()) text += words("\n", joined(summary.remarks, "\n"), "\n");
  if (!summary.passes) text += "\n";
  for (const Summary::Fault& fault : summary.faults) text += fault.text + "\n";
  return text;
}

}  // namespace clfilter::apps
