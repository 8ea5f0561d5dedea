#pragma once

#include <clfilter/device.hpp>

#include <nlohmann/json.hpp>

namespace clfilter::apps {

using Json = nlohmann::ordered_json;

inline Json to_json(const DeviceInfo& device) {
  Json object{{"id", device.id},
              {"name", device.name},
              {"vendor", device.vendor},
              {"platform", device.platform},
              {"backend", device.backend},
              {"kind", to_string(device.kind)},
              {"version", device.version},
              {"driver", device.driver},
              {"compute_units", device.compute_units},
              {"global_memory", device.global_memory},
              {"local_memory", device.local_memory},
              {"max_allocation", device.max_allocation},
              {"max_work_group", device.max_work_group},
              {"fp64", device.fp64},
              {"native_fma", device.native_fma}};
  for (const auto& [name, value] : device.details) object[name] = value;
  if (!device.unusable.empty()) object["unusable"] = device.unusable;
  return object;
}

/// Drivers' names and logs need not be UTF-8.
inline std::string dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace clfilter::apps
