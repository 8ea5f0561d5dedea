#include <iostream>

#include "command/commands.hpp"
#include "common/json.hpp"

namespace clfilter::apps {
namespace {

std::string shown(const std::string& name, const Json& value) {
  if (value.is_string()) return value;
  if (value.is_boolean()) return value ? "yes" : "no";
  if (!name.ends_with("_memory") && name != "max_allocation") return value.dump();
  const auto bytes = value.get<std::uint64_t>();
  return bytes >= 16 << 20 ? words(bytes >> 20, " MiB") : words(bytes >> 10, " KiB");
}

}  // namespace

int devices_command(Words line) {
  const auto arguments = Arguments::parse({"Lists the devices.\n\nUsage: clfilter devices [--json]",
                                           {{"--json", "", "As a JSON array, with sizes in bytes"}}},
                                          line);
  if (!arguments) return 0;
  arguments->require_no_files();
  Json all = Json::array();
  for (const DeviceInfo& device : devices()) all.push_back(to_json(device));
  if (arguments->has("--json")) {
    std::cout << dump(all);
    return 0;
  }
  for (const Json& device : all) {
    Table table;
    for (const auto& item : device.items()) {
      std::string label = item.key();
      std::ranges::replace(label, '_', ' ');
      if (label != "id" && label != "name") table.push_back({"", label, shown(item.key(), item.value())});
    }
    std::cout << shown("id", device["id"]) << "  " << shown("name", device["name"]) << "\n" << to_text(table);
  }
  return 0;
}

}  // namespace clfilter::apps
