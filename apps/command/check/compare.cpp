// Joins the reports of several machines, and holds their devices against one another.

#include <fstream>
#include <map>
#include <set>

#include "command/check/check.hpp"

namespace clfilter::apps {
namespace {

/// Its devices get the file's name before their ids.
Json read_report(const std::string& path) {
  std::ifstream file(as_path(path));
  if (!file) throw FileError(words(path, ": cannot read; check the name and its folder"));
  try {
    Json report = Json::parse(file);
    if (report.at("version").get<int>() > check_report_version)
      throw FileError(words(path, ": the report is from a newer clfilter; compare with that one"));
    static_cast<void>(Summary(report));  // It reads all that will be shown.
    report["skipped"] = report.value("skipped", Json::array());
    for (const char* list : {"devices", "skipped"}) {
      for (Json& device : report.at(list)) {
        const std::string id = device.value("id", "");
        device.update({{"own_id", id}, {"id", words(path, " ", id)}});
      }
    }
    return report;
  } catch (const Json::exception&) {
    throw FileError(words(path, ": not a report, or a damaged one; make one with 'clfilter check --json'"));
  }
}

/// Its name, and what has failed or differed within its own report.
void print_device(const Json& device, std::ostream& out) {
  const std::string label = device.at("id");
  std::map<std::string, std::size_t> counts;
  for (const Json& result : device.at("results")) ++counts[result.at("status")];
  out << label << " (" << device.value("name", "")
      << "): " << counts["same"] + counts["close"] + counts["differs"] << " runs\n";
  if (device.contains("failure")) out << label << " failed: " << device.value("failure", "") << "\n";
  if (counts["failed"] > 0) out << label << " failed in " << counts["failed"] << " runs\n";
  if (counts["differs"] > 0)
    out << label << " differs from its reference in " << counts["differs"] << " runs\n";
}

struct SharedCase {
  std::vector<Rival> rivals;
  std::set<std::size_t> reports;
};

/// By their names. They point into the reports.
std::map<std::string, SharedCase> cases_in(std::vector<Json>& reports) {
  std::map<std::string, SharedCase> cases;
  for (std::size_t k = 0; k < reports.size(); ++k) {
    const Json outputs = reports[k].value("outputs", Json::object());
    for (Json& device : reports[k]["devices"]) {
      for (Json& result : device["results"]) {
        if (!result.contains("hash")) continue;
        const std::string name = result["case"];
        const std::string hash = result["hash"];
        const bool has_samples = outputs.contains(name) && outputs[name].contains(hash);
        cases[name].rivals.push_back(
            {&result, device["id"], has_samples ? image_in(outputs[name][hash]) : std::nullopt});
        cases[name].reports.insert(k);
      }
    }
  }
  return cases;
}

/// Gives "same", "close" or "differs", and prints a difference.
std::string settle(const std::string& name, std::vector<Rival>& rivals, const Tolerance& tolerance,
                   std::ostream& out) {
  std::set<std::pair<std::string, std::string>> hashes;
  for (const Rival& rival : rivals) hashes.emplace(rival.result->at("hash"), rival.device);
  if (hashes.begin()->first == hashes.rbegin()->first) return "same";
  // With the samples at hand, a difference from another device is judged afresh, under this tolerance.
  for (const Rival& rival : rivals) {
    Json& result = *rival.result;
    const auto is_the_other = [&](const Rival& other) {
      return other.device.ends_with(words(" ", result.value("against", "")));
    };
    if (!rival.image || result["status"] == "failed" || std::ranges::none_of(rivals, is_the_other)) continue;
    result["status"] = "same";
    for (const char* key : {"first", "map"}) result.erase(key);
  }
  judge(rivals, std::nullopt, tolerance);
  if (std::ranges::none_of(rivals, [](const Rival& rival) { return is_fault(*rival.result); }))
    return "close";
  out << name << " differs:\n";
  for (const auto& [hash, device] : hashes) out << "    " << hash << "  " << device << "\n";
  for (const Rival& rival : rivals) {
    if (rival.image && is_fault(*rival.result))
      out << "    " << rival.device << ": " << describe_result(*rival.result) << "\n";
  }
  return "differs";
}

}  // namespace

Json compare_reports(const std::vector<std::string>& files, const Tolerance& tolerance, std::ostream& out) {
  std::vector<Json> reports(files.size());
  std::ranges::transform(files, reports.begin(), read_report);
  std::vector<std::string> failures;
  std::vector<std::string> systems;
  for (std::size_t k = 0; k < files.size(); ++k) {
    for (const Json& device : reports[k]["devices"]) print_device(device, out);
    if (reports[k].contains("failure"))
      failures.push_back(words(files[k], " failed: ", reports[k].value("failure", "")));
    systems.push_back(words(reports[k].value("system", ""), " (", files[k], ")"));
  }

  std::map<std::string, std::size_t> counts;
  std::set<std::size_t> compared;
  for (auto& [name, each] : cases_in(reports)) {
    const bool is_shared = each.reports.size() > 1;
    ++counts[is_shared ? settle(name, each.rivals, tolerance, out) : "alone"];
    if (is_shared) compared.insert(each.reports.begin(), each.reports.end());
  }
  out << counts["same"] << " cases are the same, "
      << (counts["close"] > 0 ? words(counts["close"], " are close, ") : "") << counts["differs"]
      << " differ, and " << counts["alone"] << " are in one report only\n";
  if (compared.empty()) failures.emplace_back("the reports have no case in common");
  for (std::size_t k = 0; k < files.size() && !compared.empty(); ++k) {
    if (!compared.contains(k)) failures.push_back(words(files[k], " has no case in common with the others"));
  }

  Json all{{"version", check_report_version}, {"clfilter", version()},
           {"system", joined(systems, ", ")}, {"job", reports[0].value("job", "")},
           {"devices", Json::array()},        {"skipped", Json::array()}};
  for (const Json& report : reports) {
    for (const char* list : {"devices", "skipped"})
      all[list].insert(all[list].end(), report[list].begin(), report[list].end());
  }
  for (const std::string& failure : failures) out << failure << "\n";
  if (!failures.empty()) all["failure"] = joined(failures, "; ");
  return all;
}

}  // namespace clfilter::apps
