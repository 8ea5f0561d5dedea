#include "command/check/check.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// In ASCII, because drivers' names and logs need not be UTF-8.
std::string attribute(const char* name, const std::string& value) {
  std::string text = words(" ", name, "=\"");
  for (const char c : value) {
    const bool is_markup = c == '"' || c == '&' || c == '<' || c == '>' || c == '\n';
    text +=
        is_markup ? words("&#", static_cast<int>(c), ";") : std::string(1, c >= ' ' && c <= '~' ? c : '?');
  }
  return text + "\"";
}

class Suite {
 public:
  explicit Suite(std::string name) : name_(std::move(name)) {}

  /// `fault` is "failure", "error", "skipped", or "" for a test that has passed.
  void add(const std::string& test, const std::string& fault, const std::string& message) {
    ++counts_["tests"], ++counts_[fault];
    body_ +=
        words("    <testcase", attribute("classname", name_), attribute("name", test),
              fault.empty() ? "/>\n" : words("><", fault, attribute("message", message), "/></testcase>\n"));
  }

  std::string xml() {
    return words("  <testsuite", attribute("name", name_), attribute("tests", words(counts_["tests"])),
                 attribute("failures", words(counts_["failure"])),
                 attribute("errors", words(counts_["error"])),
                 attribute("skipped", words(counts_["skipped"])), ">\n", body_, "  </testsuite>\n");
  }

 private:
  std::string name_, body_;
  std::map<std::string, int> counts_;
};

}  // namespace

std::string as_junit(const Json& report) {
  const std::map<std::string, std::string> faults{
      {"same", ""}, {"close", ""}, {"differs", "failure"}, {"failed", "error"}, {"unsupported", "skipped"}};
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clfilter check\">\n";
  for (const Json& device : report["devices"]) {
    Suite suite(words(device.value("id", ""), " ", device.value("name", "")));
    for (const Json& result : device["results"]) {
      const std::string schedule = result.value("schedule", "");
      suite.add(words(result.value("case", ""), schedule.empty() ? "" : " by ", schedule),
                faults.at(result["status"]), describe_result(result));
    }
    if (device.contains("failure")) suite.add("the device", "error", device["failure"]);
    xml += suite.xml();
  }
  for (const Json& device : report.value("skipped", Json::array())) {
    Suite suite(device.value("id", ""));
    suite.add("the device", "skipped", device.value("reason", ""));
    xml += suite.xml();
  }
  if (report.contains("failure")) {
    Suite suite("check");
    suite.add("the devices", "error", report["failure"]);
    xml += suite.xml();
  }
  return xml + "</testsuites>\n";
}

}  // namespace clfilter::apps
