#include <clfilter/error.hpp>

#include <filesystem>
#include <mutex>

#include "backends/opencl.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

std::string tidy(const std::string& text) { return std::string(trim(text.substr(0, text.find('\0')))); }

DeviceKind kind_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>() & ~CL_DEVICE_TYPE_DEFAULT;
  if (type == CL_DEVICE_TYPE_CPU) return DeviceKind::cpu;
  if (type != CL_DEVICE_TYPE_GPU) return DeviceKind::other;
  cl_bool unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  return unified == CL_TRUE ? DeviceKind::integrated_gpu : DeviceKind::discrete_gpu;
}

bool usable(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  return device.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_TRUE && !version.starts_with("OpenCL 1.0") &&
         !version.starts_with("OpenCL 1.1");
}

/// The result of `query`, or nothing if the driver fails it.
template <class Item, class Query>
std::vector<Item> list_or_none(Query&& query) {
  std::vector<Item> items;
  try {
    query(items);
  } catch (const cl::Error&) {
    items.clear();
  }
  return items;
}

std::string error_name(cl_int code) {
  switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return " (CL_MEM_OBJECT_ALLOCATION_FAILURE)";
    case CL_OUT_OF_RESOURCES:
      return " (CL_OUT_OF_RESOURCES)";
    case CL_OUT_OF_HOST_MEMORY:
      return " (CL_OUT_OF_HOST_MEMORY)";
    case CL_INVALID_BUFFER_SIZE:
      return " (CL_INVALID_BUFFER_SIZE)";
    default:
      return "";
  }
}

/// conda's OpenCL loader looks for drivers in its own environment alone.
bool may_use_condas_loader() {
  const std::filesystem::path loader = binary_holding(reinterpret_cast<void*>(&clGetPlatformIDs));
  if (loader.parent_path().filename() == "clfilter.libs") return false;  // The wheel has its own.
  std::error_code absent;
  return !environment("CONDA_PREFIX").empty() ||
         std::filesystem::exists(loader.parent_path() / "../conda-meta", absent);
}

}  // namespace

void raise_opencl_error(std::string_view what, cl_int code) {
  const std::string failure = cat("OpenCL's ", what, " failed with error ", code, error_name(code));
  // Intel's GPU driver makes buffers resident only for a launch, and then refuses that with
  // CL_OUT_OF_RESOURCES. Work that faults or times out gives this code too, but later, once it has run.
  const bool is_refusal = what == "clCreateBuffer" || what == "clEnqueueNDRangeKernel";
  const bool lacks_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                            code == CL_INVALID_BUFFER_SIZE || (code == CL_OUT_OF_RESOURCES && is_refusal);
  if (lacks_memory) throw OutOfMemory(cat(failure, ": the device is out of memory"));
  throw DeviceError(
      cat(failure, "; the driver gave the work up, so try another device, or update its driver"));
}

std::string opencl_remedy() {
#ifdef _WIN32
  return "install your GPU's driver, or Intel's OpenCL runtime for the CPU";
#endif
  std::string install = "install your GPU's OpenCL driver, or PoCL for the CPU (apt install pocl-opencl-icd)";
  if (may_use_condas_loader()) {
    return cat(
        "conda's OpenCL loader does not see the system's drivers, so run 'conda install -c conda-forge "
        "ocl-icd-system' or set OCL_ICD_VENDORS=/etc/OpenCL/vendors; if the system has none, ",
        install);
  }
  if (const std::string vendors = environment("OCL_ICD_VENDORS"); !vendors.empty())
    return cat("OCL_ICD_VENDORS limits the drivers to ", in_quotes(vendors), ", so unset it, or ", install);
  return install;
}

DeviceInfo describe(const cl::Device& device, std::string id) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  std::string items;
  for (const std::size_t size : device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()) {
    items += cat(items.empty() ? "" : " x ", size);
  }
  DeviceInfo info{.id = std::move(id),
                  .backend = "opencl",
                  .name = tidy(device.getInfo<CL_DEVICE_NAME>()),
                  .vendor = tidy(device.getInfo<CL_DEVICE_VENDOR>()),
                  .platform = tidy(platform.getInfo<CL_PLATFORM_NAME>()),
                  .version = tidy(device.getInfo<CL_DEVICE_VERSION>()),
                  .driver = tidy(device.getInfo<CL_DRIVER_VERSION>()),
                  .kind = kind_of(device),
                  .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                  .global_memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                  .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
                  .max_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                  .max_work_group = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                             device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)),
                  .fp64 = device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos,
                  .details = {{"platform_version", tidy(platform.getInfo<CL_PLATFORM_VERSION>())},
                              {"max_work_items", items}}};
  info.native_fma = has_native_fma(info.platform, info.kind,
                                   (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_FMA) != 0);
  return info;
}

std::vector<Candidate> find_opencl_devices() {
  require_unforked();
#ifdef _WIN32
  // It comes with a driver, and is linked so that the first call loads it.
  if (!SharedLibrary::load("OpenCL.dll")) return {};
#endif
  // While one thread starts PoCL up, it tells the others that it has no device.
  static std::mutex first_contact;
  const std::scoped_lock lock(first_contact);

  std::vector<Candidate> found;
  for (const auto& platform : list_or_none<cl::Platform>([](auto& all) { cl::Platform::get(&all); })) {
    const auto list = [&](auto& all) { platform.getDevices(CL_DEVICE_TYPE_ALL, &all); };
    for (const cl::Device& device : list_or_none<cl::Device>(list)) {
      try {
        if (!usable(device)) continue;
        const DeviceInfo info = describe(device, cat("opencl:", found.size()));
        // NOLINTNEXTLINE(bugprone-exception-escape): moving a cl::Device calls no driver.
        found.push_back({info, [device, info] { return open_opencl(device, info); }});
      } catch (const cl::Error&) {
        continue;
      }
    }
  }
  return found;
}

}  // namespace clfilter::detail
