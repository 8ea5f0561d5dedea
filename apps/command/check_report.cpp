#include <fstream>
#include <map>
#include <set>

#include "command/check.hpp"

namespace clfilter::apps {
namespace {

std::string text_of(const Json& object, const char* key) { return object.value(key, ""); }
std::string operation_of(const Json& result) {
  return text_of(result, "case").substr(0, text_of(result, "case").find('/'));
}

std::string describe_fault(const Json& device, const Json& result, bool is_program) {
  const std::string schedule = text_of(result, "schedule");
  std::string text = words(text_of(device, "id"), ": ", text_of(result, "case"),
                           schedule.empty() ? "" : " by ", schedule, ": ", describe_result(result), "\n");
  if (result.contains("bundle")) text += words("    the bundle is in ", text_of(result, "bundle"), "\n");
  if (is_program) return text;
  return words(text, "    ", device.contains("icd") ? words("OCL_ICD_VENDORS=", device["icd"], " ") : "",
               "clfilter check --device ", text_of(device, "id"), " --only ", text_of(result, "case"), "\n");
}

/// What a reader should know of a device, a line each.
std::string remarks_on(const Json& device) {
  const std::string start = words(text_of(device, "id"), ": ");
  std::string remarks;
  if (!device.value("native_fma", true))
    remarks += words(start, "fma is emulated, which gives the same bytes but is slow\n");
  if (const auto edited = device.value("edited_sources", std::vector<std::string>()); !edited.empty())
    remarks += words(start, "these files in ", text_of(device, "sources"),
                     " are not the installed ones: ", joined(edited, ", "), "\n");
  for (const std::string& warning : device.value("warnings", std::vector<std::string>()))
    remarks += words(start, "the driver says: ", warning, "\n");
  return remarks;
}

/// One cell of the matrix. The first fault behind it goes to `faults`.
std::string summarise(const Json& device, const std::string& operation, std::string& faults) {
  std::map<std::string, std::size_t> counts;
  std::size_t total = 0;
  for (const Json& result : device["results"]) {
    if (operation_of(result) != operation) continue;
    const std::string status = result["status"];
    ++total;
    if (counts[status]++ == 0 && (status == "differs" || status == "failed"))
      faults += describe_fault(device, result, operation == "program");
  }
  for (const char* status : {"differs", "failed"}) {
    if (counts[status] > 0) return words(status, " (", counts[status], " of ", total, ")");
  }
  if (device.contains("failure") && (total == 0 || operation_of(device["results"].back()) == operation))
    return "failed";
  if (counts["same"] == 0) return "unsupported";
  return counts["unsupported"] == 0 ? "same"
                                    : words("same (", counts["unsupported"], " of ", total, " unsupported)");
}

/// For each case, the devices that gave each hash.
using Hashes = std::map<std::string, std::map<std::string, std::set<std::string>>>;

/// What a comparison needs of a report.
struct Findings {
  Hashes hashes;
  std::string devices;  ///< A line for each.
  std::string faults;   ///< What failed or differed within the report, a line each.
};

void note_device(const std::string& path, const Json& device, Findings& findings) {
  const std::string label = words(path, " ", text_of(device, "id"));
  std::map<std::string, std::size_t> counts;
  for (const Json& result : device.at("results")) {
    ++counts[result.at("status")];
    if (result.contains("hash")) findings.hashes[result.at("case")][result["hash"]].insert(label);
  }
  findings.devices +=
      words(label, " (", text_of(device, "name"), "): ", counts["same"] + counts["differs"], " runs\n");
  if (device.contains("failure"))
    findings.faults += words(label, " failed: ", text_of(device, "failure"), "\n");
  if (counts["failed"] > 0) findings.faults += words(label, " failed in ", counts["failed"], " runs\n");
  if (counts["differs"] > 0)
    findings.faults += words(label, " differs from its reference in ", counts["differs"], " runs\n");
}

Findings read_findings(const std::string& path) {
  std::ifstream file(as_path(path));
  if (!file) throw FileError(words(path, ": cannot read; check the name and its folder"));
  Findings findings;
  try {
    const Json report = Json::parse(file);
    if (report.at("version").get<int>() > check_report_version)
      throw FileError(words(path, ": the report is from a newer clfilter; compare with that one"));
    for (const Json& device : report.at("devices")) note_device(path, device, findings);
    if (report.contains("failure"))
      findings.faults += words(path, " failed: ", text_of(report, "failure"), "\n");
  } catch (const Json::exception&) {
    throw FileError(words(path, ": not a report; make one with 'clfilter check --json'"));
  }
  return findings;
}

}  // namespace

std::string describe_result(const Json& result) {
  if (!result.contains("first")) return text_of(result, "error");
  const auto distance = [](const Json& ulps) {
    return ulps.is_number() ? words(std::setprecision(20), ulps.get<double>(), " ulp") : "NaN";
  };
  const Json& first = result["first"];
  return words(result["samples"], " samples differ, by up to ", result["largest"], " (",
               distance(result["most_ulps"]), "), first at x ", first[0], ", y ", first[1], ", channel ",
               first[2], ": ", text_of(result, "got"), " where ", text_of(result, "against"), " has ",
               text_of(result, "expected"), " (", distance(result["ulps"]), ")", text_of(result, "error"));
}

bool print_check_matrix(const Json& report, std::ostream& out) {
  std::string remarks;
  Table legend;
  Table matrix{{""}};
  std::string faults;
  for (const Json& device : report["devices"]) {
    legend.push_back({device["id"], device["name"], text_of(device, "platform"), text_of(device, "driver"),
                      words(device["results"].size(), " runs")});
    matrix[0].push_back(device["id"]);
    remarks += remarks_on(device);
    if (device.contains("failure"))
      faults += words(text_of(device, "id"), " (", text_of(device, "name"),
                      "): failed: ", text_of(device, "failure"), "\n");
    for (const Json& result : device["results"]) {
      const auto named = [&](const auto& row) { return row[0] == operation_of(result); };
      if (std::ranges::none_of(matrix, named)) matrix.push_back({operation_of(result)});
    }
  }
  for (auto row = matrix.begin() + 1; row != matrix.end(); ++row) {
    for (const Json& device : report["devices"]) row->push_back(summarise(device, row->front(), faults));
  }
  for (const std::string& hazard : report.value("hazards", std::vector<std::string>()))
    remarks += hazard + "\n";
  out << "clfilter " << text_of(report, "clfilter") << " on " << text_of(report, "system") << "\n";
  out << to_text(legend) << "\n"
      << to_text(matrix) << (remarks.empty() ? "" : "\n") << remarks << (faults.empty() ? "" : "\n")
      << faults;
  return faults.empty();
}

bool compare_check_reports(const std::string& first, const std::string& second, std::ostream& out) {
  const auto [mine, my_devices, my_faults] = read_findings(first);
  auto [theirs, their_devices, their_faults] = read_findings(second);
  out << my_devices << their_devices << my_faults << their_faults;
  std::size_t shared = 0;
  std::size_t different = 0;
  for (const auto& [name, hashes] : mine) {
    if (!theirs.contains(name)) continue;
    ++shared;
    auto& all = theirs[name];
    for (const auto& [hash, devices] : hashes) all[hash].insert(devices.begin(), devices.end());
    if (all.size() == 1) continue;
    ++different;
    out << name << " differs:\n";
    for (const auto& [hash, devices] : all) {
      for (const std::string& device : devices) out << "    " << hash << "  " << device << "\n";
    }
  }
  out << shared - different << " cases are the same, " << different << " differ, and "
      << mine.size() + theirs.size() - 2 * shared << " are in one report only\n";
  if (shared == 0) out << "the reports have no case in common\n";
  return shared > 0 && different == 0 && my_faults.empty() && their_faults.empty();
}

}  // namespace clfilter::apps
