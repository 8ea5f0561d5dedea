// Devices, contexts, and arrays in their memory.

#include "bindings.hpp"

namespace clfilter::python {
namespace {

nb::dict describe(const DeviceInfo& device) {
  nb::dict all;
  for (const auto& [name, value] : {std::pair("id", device.id),
                                    {"name", device.name},
                                    {"vendor", device.vendor},
                                    {"platform", device.platform},
                                    {"backend", device.backend},
                                    {"kind", to_string(device.kind)},
                                    {"version", device.version},
                                    {"driver", device.driver}}) {
    all[name] = value;
  }
  for (const auto& [name, value] : {std::pair("compute_units", device.compute_units),
                                    {"global_memory", device.global_memory},
                                    {"local_memory", device.local_memory},
                                    {"max_allocation", device.max_allocation},
                                    {"max_work_group", device.max_work_group}}) {
    all[name] = value;
  }
  all["fp64"] = device.fp64;
  all["native_fma"] = device.native_fma;
  if (!device.unusable.empty()) all["unusable"] = device.unusable;
  for (const auto& [name, value] : device.details) all[name.c_str()] = value;
  return all;
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("devices", [] {
    nb::list all;
    for (const DeviceInfo& device : devices()) all.append(describe(device));
    return all;
  });
  module.def("stop_background_builds", stop_background_builds, Unlocked());
  const nb::class_<DeviceImage> image(module, "DeviceImage");
  nb::class_<Context>(module, "Context")
      .def(
          "__init__",
          [](Context* self, const std::string& device, std::size_t max_memory, std::size_t threads) {
            new (self)
                Context({.device = device, .max_memory = max_memory, .warn = warn, .threads = threads});
          },
          Unlocked())
      .def("statistics",
           [](const Context& self) {
             const auto [built, loaded, peak, on_host] = self.statistics();
             return std::map<std::string, std::size_t>{{"programs_built", built},
                                                       {"programs_loaded", loaded},
                                                       {"peak_memory", peak},
                                                       {"runs_on_host", on_host}};
           })
      .def("device", [](const Context& self) { return describe(self.device()); })
      .def(
          "allocate",
          [](const Context& self, const ArrayLayout& layout) { return self.allocate(layout.shape()); },
          Unlocked())
      .def(
          "upload",
          [](const Context& self, const In& in, const ArrayLayout& layout) {
            std::optional<DeviceImage> resident;
            read_as_image(array_of(in, layout), [&](ConstView view) { resident = self.upload(view); });
            return resident;
          },
          Unlocked())
      .def(
          "download",
          [](const Context& self, const DeviceImage& resident, const Out& out, const ArrayLayout& layout) {
            write_as_image(array_of(out, layout), [&](View view) { self.download(resident, view); });
          },
          Unlocked());
}

}  // namespace clfilter::python
