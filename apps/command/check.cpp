// Each device is checked in a process of its own, so that a driver that crashes or hangs costs only its
// column.

#include "command/check.hpp"

#include <iostream>
#include <set>

#include "command/terminal.hpp"
#include "common/check_cases.hpp"
#include "platform/child.hpp"

namespace clfilter::apps {
namespace {

struct Subject {
  std::string device;
  std::string vendors{};  ///< The one driver to load, where they cannot all be loaded together.
};

class Checker {
 public:
  Checker(std::string only, double patience) : only_(std::move(only)), patience_(patience) {}

  std::vector<Subject> find_subjects() const {
    if (const auto all = list_devices("")) return *all;
    const char* chosen = std::getenv("OCL_ICD_VENDORS");
    std::error_code no_folder;
    std::set<std::filesystem::path> drivers;
    for (const auto& entry :
         std::filesystem::directory_iterator(chosen != nullptr ? chosen : "/etc/OpenCL/vendors", no_folder)) {
      if (entry.path().extension() == ".icd") drivers.insert(std::filesystem::absolute(entry));
    }
    std::vector<Subject> subjects;
    std::set<std::string> others{"reference"};
    for (const std::string driver : drivers) {
      for (const Subject& subject :
           list_devices(driver).value_or(std::vector<Subject>{{"opencl:0", driver}})) {
        if (subject.device.starts_with("opencl") || others.insert(subject.device).second)
          subjects.push_back(subject);
      }
    }
    if (subjects.empty()) subjects.push_back({"opencl:0"});
    subjects.push_back({"reference"});
    return subjects;
  }

  Json check(const Subject& subject) const {
    Json column{{"id", subject.device}, {"name", subject.vendors}};
    Json results = Json::array();
    std::string under_way = "opening the device";
    bool finished = false;
    ProgressBar bar(subject.device);
    const auto hear = [&](const std::string& line) {
      const Json message = Json::parse(line, nullptr, false);
      if (message.contains("device")) column = message["device"];
      if (message.contains("error")) column["error"] = message["error"];
      if (message.contains("result")) results.push_back(message["result"]);
      finished = finished || message.contains("finished");
      if (!message.contains("begins")) return;
      under_way = message["begins"];
      bar.show(message["done"]);
    };
    const std::string fault = run_child({"check", "--worker", "--device", subject.device, "--only", only_},
                                        subject.vendors, patience_, hear);
    if (!fault.empty() || !finished)
      column["failure"] = words(fault.empty() ? "ended early" : fault, " at ", under_way);
    if (column.contains("error")) column["failure"] = column["error"];
    if (!subject.vendors.empty()) column["icd"] = subject.vendors;
    column["results"] = std::move(results);
    return column;
  }

 private:
  std::optional<std::vector<Subject>> list_devices(const std::string& vendors) const {
    std::string text;
    if (!run_child({"devices", "--json"}, vendors, patience_, [&](const std::string& line) {
           text += line;
         }).empty())
      return std::nullopt;
    const Json list = Json::parse(text, nullptr, false);
    if (!list.is_array()) return std::nullopt;
    std::vector<Subject> subjects;
    for (const Json& device : list) {
      if (device.contains("unusable")) {
        warn(words(device.value("id", ""), " is skipped: ", device.value("unusable", "")));
      } else {
        subjects.push_back({device.at("id"), vendors});
      }
    }
    return subjects;
  }

  std::string only_;
  double patience_;
};

/// Why a report proves nothing, or "" if it does: each device must have run a case, and the reference counts
/// as a device only where it was asked for.
std::string why_nothing_is_shown(const Json& report, const std::vector<std::string>& asked_for) {
  bool has_a_device = false;
  for (const Json& device : report["devices"]) {
    const auto is_unsupported = [](const Json& result) { return result["status"] == "unsupported"; };
    const bool idle = !device.contains("failure") && std::ranges::all_of(device["results"], is_unsupported);
    if (idle && !asked_for.empty()) return words(device.value("id", ""), " supports none of the cases");
    has_a_device = has_a_device || (!idle && device["id"] != "reference");
  }
  const auto is_automatic = [](const std::string& name) {
    return !std::ranges::equal(name, std::string_view("reference"), {},
                               [](unsigned char c) { return std::tolower(c); });
  };
  if (has_a_device || (!asked_for.empty() && std::ranges::none_of(asked_for, is_automatic))) return "";
  std::string why = "no device supports the cases";
  const Context fallback({.device = "auto", .warn = [&](const std::string& message) { why = message; }});
  return "only the reference was checked: " + why;
}

}  // namespace

int check_command(Words line) {
  const auto arguments = Arguments::parse(
      {"Compares every operation on each device with the reference, byte for byte.\n\n"
       "Usage: clfilter check [OPTIONS]\n       clfilter check --compare A.json B.json",
       {{"--device", "D", "Only this device (default: all). It may be given more than once"},
        {"--only", "NAME", "Only the cases whose names start so, as in srad or correlate/dense/u8"},
        {"--timeout", "S", "Give a device up after so long on one case (default 120)"},
        {"--json", "", "Print the report as JSON, with a hash of each output"},
        {"--compare", "", "Compare two JSON reports"},
        {"--worker", "", "", ""}}},
      line);
  if (!arguments) return 0;
  if (arguments->has("--compare")) {
    if (arguments->files.size() != 2)
      throw UsageError("--compare needs two reports, as in --compare A.json B.json");
    return compare_check_reports(arguments->files[0], arguments->files[1], std::cout) ? 0 : 1;
  }
  arguments->require_no_files();
  const std::string only = arguments->text("--only");
  if (arguments->has("--worker")) return run_check_worker(arguments->text("--device"), only), 0;
  if (std::ranges::none_of(check_cases(), [&](const CheckCase& job) { return job.name.starts_with(only); })) {
    std::vector<std::string> names(operations().size());
    std::ranges::transform(operations(), names.begin(), &Operation::name);
    throw UsageError(words("--only: no case starts with '", only, "'; try ", listed(names)));
  }
  const double patience = arguments->get("--timeout", read_number<double>).value_or(120);
  if (!(patience > 0)) throw UsageError(words("--timeout must be above 0, not ", patience));

  const Checker checker(only, patience);
  std::vector<Subject> subjects;
  for (const std::string& device : arguments->all("--device")) subjects.push_back({device});
  if (subjects.empty()) subjects = checker.find_subjects();
  Json report{{"version", check_report_version}, {"clfilter", version()}, {"devices", Json::array()}};
  for (const Subject& subject : subjects) {
    const Json column = checker.check(subject);
    if (subjects.size() == 1 && column.contains("error")) throw Error(column["error"].get<std::string>());
    report["devices"].push_back(column);
  }

  if (const std::string why = why_nothing_is_shown(report, arguments->all("--device")); !why.empty()) {
    report["failure"] = why;
    say(why);
  }
  std::ostringstream matrix;
  const bool same = print_check_matrix(report, matrix);
  std::cout << (arguments->has("--json") ? dump(report) : matrix.str());
  return same && !report.contains("failure") ? 0 : 1;
}

}  // namespace clfilter::apps
