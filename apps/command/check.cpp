// Each device is checked in a process of its own, so that a driver that crashes or hangs costs only its
// column.

#include "command/check.hpp"

#include <fstream>
#include <iostream>
#include <set>

#include "command/terminal.hpp"
#include "common/check_cases.hpp"
#include "platform/child.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

constexpr std::array program_options{"--set",   "--with", "--window", "--steps",  "--border",
                                     "--alpha", "--axes", "--series", "--palette"};

struct Subject {
  std::string device;
  std::string vendors{};  ///< The one driver to load, where they cannot all be loaded together.
};

class Checker {
 public:
  Checker(const Arguments& arguments, double patience) : arguments_(arguments), patience_(patience) {}

  std::vector<Subject> find_subjects() const {
    if (const auto all = list_devices("")) return *all;
    const char* chosen = std::getenv("OCL_ICD_VENDORS");
    std::error_code no_folder;
    std::set<std::string> drivers;
    for (const auto& entry :
         std::filesystem::directory_iterator(chosen != nullptr ? chosen : "/etc/OpenCL/vendors", no_folder)) {
      if (entry.path().extension() == ".icd") drivers.insert(std::filesystem::absolute(entry).string());
    }
    std::vector<Subject> subjects;
    std::set<std::string> others{"reference"};
    for (const std::string& driver : drivers) {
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

  /// `bundle`, unless empty, is the folder for the device's first difference.
  Json check(const Subject& subject, const std::string& bundle) const {
    Json column{{"id", subject.device}, {"name", subject.vendors}};
    Json results = Json::array();
    std::string under_way = "opening the device";
    std::vector<std::string> warnings;
    bool finished = false;
    ProgressBar bar(subject.device);
    const auto on_line = [&](const std::string& line) {
      const Json message = Json::parse(line, nullptr, false);
      if (!message.is_object() && !line.empty() && warnings.size() < 20 &&
          std::ranges::count(warnings, line) == 0)
        warnings.push_back(line);
      if (message.contains("device")) column = message["device"];
      if (message.contains("error")) column["error"] = message["error"];
      if (message.contains("result")) results.push_back(message["result"]);
      finished = finished || message.contains("finished");
      if (!message.contains("begins")) return;
      under_way = message["begins"];
      bar.show(message["done"]);
    };
    const std::string fault =
        run_child(worker_line(subject, bundle), subject.vendors, patience_, on_line, true);
    column["warnings"] = warnings;
    if (!fault.empty() || !finished)
      column["failure"] = words(fault.empty() ? "ended early" : fault, " at ", under_way);
    if (column.contains("error")) column["failure"] = column["error"];
    if (!subject.vendors.empty()) column["icd"] = subject.vendors;
    column["results"] = std::move(results);
    return column;
  }

 private:
  /// The last value of an option counts.
  std::vector<std::string> worker_line(const Subject& subject, const std::string& bundle) const {
    std::vector<std::string> line{"check", "--worker", shared_ ? shared_->path().string() : "."};
    for (const auto& [name, value] : arguments_.options) {
      if (name != "--json" && name != "--bundle") line.insert(line.end(), {name, value});
    }
    if (!bundle.empty()) line.insert(line.end(), {"--bundle", bundle});
    line.insert(line.end(), {"--device", subject.device, "--"});
    line.insert(line.end(), arguments_.files.begin(), arguments_.files.end());
    return line;
  }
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

  const Arguments& arguments_;
  std::unique_ptr<TemporaryFolder> shared_ =
      arguments_.has("--program") ? std::make_unique<TemporaryFolder>() : nullptr;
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

Syntax check_syntax() {
  Syntax syntax{
      "Compares every operation on each device with the reference, byte for byte.\n\n"
      "Usage: clfilter check [OPTIONS]\n       clfilter check --program FILE [IMAGE] [OPTIONS]\n       "
      "clfilter check --compare A.json B.json",
      {{"--device", "D", "Only this device (default: all). It may be given more than once"},
       {"--only", "NAME", "Only the cases whose names start so, as in srad or correlate/dense/u8"},
       {"--timeout", "S", "Give a device up after so long on one case (default 120)"},
       {"--json", "", "Print the report as JSON, with a hash of each output"},
       {"--junit", "FILE", "Also write the report for a CI server"},
       {"--bundle", "DIR", "Write the first difference as a folder that runs without clfilter"},
       {"--compare", "", "Compare two JSON reports"},
       {"--program", "FILE",
        "Compare the devices on your own filter, and on IMAGE or random images. It may be given more than "
        "once"},
       {"--worker", "DIR", "", ""}}};
  for (Option option : filter_syntax().options) {
    option.group = "Options of --program";
    if (std::ranges::count(program_options, option.name) != 0) syntax.options.push_back(option);
  }
  return syntax;
}

/// So that a mistake ends the check before it starts.
void require_sound(const Arguments& arguments) {
  if (!arguments.has("--program")) {
    arguments.require_no_files();
    for (const char* option : program_options) {
      if (arguments.has(option)) throw UsageError(words(option, " goes with --program"));
    }
  }
  const std::vector<CheckCase> cases = cases_for(arguments);
  if (cases.empty()) {
    std::vector<std::string> names;
    for (const Operation* operation : operations()) {
      if (operation->checks.empty() == arguments.has("--program")) names.push_back(operation->name);
    }
    throw UsageError(
        words("--only: no case starts with '", arguments.text("--only"), "'; try ", listed(names)));
  }
  cases[0].pipeline.output_shape(cases[0].input.shape());
  const std::filesystem::path bundle = as_path(arguments.text("--bundle"));
  if (std::error_code absent; std::filesystem::exists(bundle, absent) && !std::filesystem::is_empty(bundle))
    throw UsageError(words("--bundle: ", bundle.string(), " is not empty; name a new folder"));
}

Json run_checks(const Arguments& arguments, double patience) {
  const Checker checker(arguments, patience);
  const bool is_program = arguments.has("--program");
  std::vector<Subject> subjects;
  for (const std::string& device : arguments.all("--device")) subjects.push_back({device});
  if (subjects.empty()) {
    subjects = checker.find_subjects();
    if (is_program && subjects.size() > 1)
      std::erase_if(subjects, [](const Subject& subject) { return subject.device == "reference"; });
  }
  if (is_program && subjects.size() == 1)
    warn("there is one device, and so none to compare it with; --json and --compare do that across machines");

  Json report{{"version", check_report_version},
              {"clfilter", version()},
              {"system", system_name()},
              {"devices", Json::array()}};
  if (is_program) report["hazards"] = Json::array();
  for (const std::string& program : arguments.all("--program")) {
    for (const std::string& hazard : read_filter(as_path(program)).hazards())
      report["hazards"].push_back(hazard);
  }
  std::string bundle = arguments.text("--bundle");
  for (const Subject& subject : subjects) {
    const Json column = checker.check(subject, bundle);
    if (subjects.size() == 1 && column.contains("error")) throw Error(column["error"].get<std::string>());
    if (std::ranges::any_of(column["results"], [](const Json& result) { return result.contains("bundle"); }))
      bundle.clear();
    report["devices"].push_back(column);
  }
  if (!bundle.empty()) say("no bundle has been written, as there is no difference for one");
  return report;
}

}  // namespace

int check_command(Words line) {
  const auto arguments = Arguments::parse(check_syntax(), line);
  if (!arguments) return 0;
  if (arguments->has("--compare")) {
    if (arguments->files.size() != 2)
      throw UsageError("--compare needs two reports, as in --compare A.json B.json");
    return compare_check_reports(arguments->files[0], arguments->files[1], std::cout) ? 0 : 1;
  }
  if (arguments->has("--worker")) return run_check_worker(*arguments), 0;
  require_sound(*arguments);
  const double patience = arguments->get("--timeout", read_number<double>).value_or(120);
  if (!(patience > 0)) throw UsageError(words("--timeout must be above 0, not ", patience));

  Json report = run_checks(*arguments, patience);

  if (const std::string why = why_nothing_is_shown(report, arguments->all("--device")); !why.empty()) {
    report["failure"] = why;
    say(why);
  }
  std::ostringstream matrix;
  const bool same = print_check_matrix(report, matrix);
  std::cout << (arguments->has("--json") ? dump(report) : matrix.str());
  if (const std::string path = arguments->text("--junit");
      !path.empty() && !(std::ofstream(as_path(path)) << as_junit(report) << std::flush))
    throw FileError(words(path, ": cannot write; check the name and its folder"));
  return same && !report.contains("failure") ? 0 : 1;
}

}  // namespace clfilter::apps
