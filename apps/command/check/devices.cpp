// Starts a worker for each device, and collects what they tell.

#include <set>

#include "command/check/check.hpp"
#include "command/terminal.hpp"
#include "platform/child.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

struct Subject {
  std::string device;
  std::string vendors{};  ///< The one driver to load, where they cannot all be loaded together.
};

class Checker {
 public:
  Checker(const Arguments& arguments, double patience) : arguments_(arguments), patience_(patience) {}

  std::vector<Subject> find_subjects() {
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

  void skip(const std::string& device, const std::string& reason) {
    const Json entry{{"id", device}, {"reason", reason}};
    if (std::ranges::count(skipped_, entry) == 0) skipped_.push_back(entry);
  }
  const std::vector<Json>& skipped() const { return skipped_; }
  std::filesystem::path shared_folder() const { return shared_ ? shared_->path() : "."; }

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
      for (const char* key : {"error", "usage"}) {
        if (message.contains(key)) column[key] = message[key];
      }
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
    std::vector<std::string> line{"check", "--worker", shared_folder().string()};
    for (const auto& [name, value, is_flag, recipe] : arguments_.options) {
      if (name == "--bundle" || !recipe.empty()) continue;  // The worker reads a recipe itself.
      line.push_back(name);
      if (!is_flag) line.push_back(value);
    }
    if (!bundle.empty()) line.insert(line.end(), {"--bundle", bundle});
    line.insert(line.end(), {"--device", subject.device, "--"});
    line.insert(line.end(), arguments_.files.begin(), arguments_.files.end());
    return line;
  }
  std::optional<std::vector<Subject>> list_devices(const std::string& vendors) {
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
        skip(device.value("id", ""), device.value("unusable", ""));
      } else {
        subjects.push_back({device.at("id"), vendors});
      }
    }
    return subjects;
  }

  const Arguments& arguments_;
  std::unique_ptr<TemporaryFolder> shared_ = arguments_.has("--program") || arguments_.has("--source")
                                                 ? std::make_unique<TemporaryFolder>()
                                                 : nullptr;
  double patience_;
  std::vector<Json> skipped_;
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
  const bool has_reference =
      std::ranges::any_of(report["devices"], [](const Json& device) { return device["id"] == "reference"; });
  return (has_reference ? "only the reference was checked: " : "nothing was checked: ") + why;
}

/// The devices that can run what is checked. The others go to `skipped`.
std::vector<Subject> subjects_for(const Arguments& arguments, Checker& checker) {
  std::vector<Subject> subjects;
  for (const std::string& device : arguments.all("--device")) subjects.push_back({device});
  if (!subjects.empty()) return subjects;
  for (const Subject& subject : checker.find_subjects()) {
    if (arguments.has("--source") && !subject.device.starts_with("opencl")) {
      checker.skip(subject.device, "it does not run OpenCL C");
    } else if (arguments.has("--program") && subject.device == "reference") {
      checker.skip(subject.device, "it has no compiler for a filter of your own");
    } else {
      subjects.push_back(subject);
    }
  }
  return subjects;
}

}  // namespace

Json check_devices(const Arguments& arguments) {
  const double patience = arguments.get("--timeout", read_number<double>).value_or(120);
  if (!(patience > 0)) throw UsageError(words("--timeout must be above 0, not ", patience));
  Checker checker(arguments, patience);
  const std::vector<Subject> subjects = subjects_for(arguments, checker);
  const bool has_reference = !arguments.has("--program") && !arguments.has("--source");
  if (!has_reference && !arguments.has("--expect") && subjects.size() == 1)
    warn("there is one device, and so none to compare it with; --json and --compare do that across machines");

  Json report{{"version", check_report_version},
              {"clfilter", version()},
              {"system", system_name()},
              {"devices", Json::array()},
              {"skipped", checker.skipped()}};
  if (arguments.has("--program")) report["hazards"] = Json::array();
  for (const std::string& program : arguments.all("--program")) {
    for (const std::string& hazard : read_filter(as_path(program)).hazards())
      report["hazards"].push_back(hazard);
  }
  std::string bundle = arguments.text("--bundle");
  for (const Subject& subject : subjects) {
    const Json column = checker.check(subject, bundle);
    if (column.contains("usage")) throw UsageError(column["usage"].get<std::string>());
    if (subjects.size() == 1 && column.contains("error")) throw Error(column["error"].get<std::string>());
    if (std::ranges::any_of(column["results"], [](const Json& result) { return result.contains("bundle"); }))
      bundle.clear();
    report["devices"].push_back(column);
  }
  if (!bundle.empty()) say("no bundle has been written, as there is no difference for one");
  if (arguments.has("--source")) judge_source(report, arguments, checker.shared_folder());
  if (const std::string why = why_nothing_is_shown(report, arguments.all("--device")); !why.empty()) {
    report["failure"] = why;
    say(why);
  }
  return report;
}

}  // namespace clfilter::apps
