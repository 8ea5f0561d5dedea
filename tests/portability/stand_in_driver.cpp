// For LD_PRELOAD. It passes all work to the real driver, but reports and enforces the limits of the GPU that
// STAND_IN names. It shows whether our choices fit such a device, and says nothing of its compiler.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

namespace {

struct Limits {
  std::string_view key;
  const char *name, *vendor;
  cl_uint compute_units;
  std::size_t work_group;
  cl_ulong local_memory;
  std::size_t argument_bytes;
  cl_ulong largest_allocation;
  bool has_f64, shares_memory;
};

// Typical of each family. Where its members differ, these are the lower limits.
constexpr std::array<Limits, 6> gpus{{
    {"rdna", "gfx1030", "Advanced Micro Devices, Inc.", 36, 256, 65536, 1024, 14588628172, true, false},
    {"gcn", "Ellesmere", "Advanced Micro Devices, Inc.", 36, 256, 32768, 1024, 4244635648, true, false},
    {"iris", "Intel(R) Iris(R) Xe Graphics", "Intel(R) Corporation", 96, 256, 65536, 2048, 2139095040, false,
     true},
    {"arc", "Intel(R) Arc(TM) A770 Graphics", "Intel(R) Corporation", 512, 1024, 65536, 2048, 4294959104,
     false, false},
    {"apple", "Apple M1", "Apple", 8, 256, 32768, 1024, 1U << 30, false, true},
    {"mali", "Mali-G52", "ARM", 2, 256, 32768, 1024, 256U << 20, false, true},
}};

const Limits& limits() {
  const auto* const found = std::ranges::find(gpus, std::string_view(std::getenv("STAND_IN")), &Limits::key);
  if (found == gpus.end()) std::abort();
  return *found;
}

#define REAL(call) reinterpret_cast<decltype(&(call))>(dlsym(RTLD_NEXT, #call))

/// Where the answer to a query goes.
struct Answer {
  cl_int bytes(const void* value, std::size_t size) const {
    if (to != nullptr && room < size) return CL_INVALID_VALUE;
    if (to != nullptr) std::memcpy(to, value, size);
    if (size_taken != nullptr) *size_taken = size;
    return CL_SUCCESS;
  }
  cl_int text(const char* value) const { return bytes(value, std::strlen(value) + 1); }
  template <class Value>
  cl_int is(const Value& value) const {
    return bytes(&value, sizeof value);
  }

  std::size_t room;
  void* to;
  std::size_t* size_taken;
};

std::mutex sizes_mutex;
/// Of each argument of each kernel. It is never destroyed, because kernels may be released at exit.
auto& argument_sizes = *new std::map<cl_kernel, std::map<cl_uint, std::size_t>>;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  const Limits& gpu = limits();
  switch (what) {
    case CL_DEVICE_NAME:
      return answer.text(gpu.name);
    case CL_DEVICE_VENDOR:
      return answer.text(gpu.vendor);
    case CL_DEVICE_TYPE:
      return answer.is<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return answer.is<cl_bool>(gpu.shares_memory ? CL_TRUE : CL_FALSE);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return answer.is(gpu.compute_units);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return answer.is(gpu.work_group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.is(std::array{gpu.work_group, gpu.work_group, gpu.work_group});
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return answer.is(gpu.local_memory);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      return answer.is(gpu.argument_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return answer.is(gpu.largest_allocation);
    case CL_DEVICE_EXTENSIONS:
      return answer.text(gpu.has_f64 ? "cl_khr_fp64" : "");
    default:
      return REAL(clGetDeviceInfo)(device, what, room, to, size);
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                                size_t room, void* to, size_t* size) {
  if (what == CL_KERNEL_WORK_GROUP_SIZE) return Answer{room, to, size}.is(limits().work_group);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, to, size);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** parts,
                                     const size_t* sizes, cl_int* status) {
  std::string source = limits().has_f64 ? "" : "#undef cl_khr_fp64\n#define double needs_cl_khr_fp64\n";
  for (cl_uint k = 0; k < count; ++k)
    source.append(parts[k], sizes != nullptr && sizes[k] > 0 ? sizes[k] : std::strlen(parts[k]));
  const char* whole = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &whole, nullptr, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* memory, cl_int* status) {
  return REAL(clCreateBuffer)(context, flags, bytes > limits().largest_allocation ? 0 : bytes, memory,
                              status);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = REAL(clCreateKernel)(program, name, status);
  const std::scoped_lock lock(sizes_mutex);
  argument_sizes.erase(kernel);
  return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint place, size_t size, const void* value) {
  const std::scoped_lock lock(sizes_mutex);
  argument_sizes[kernel][place] = value != nullptr ? size : sizeof value;
  return REAL(clSetKernelArg)(kernel, place, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                              const size_t* items, const size_t* group, cl_uint count,
                              const cl_event* earlier, cl_event* event) {
  std::size_t group_size = 1;
  for (cl_uint k = 0; group != nullptr && k < axes; ++k) group_size *= group[k];
  if (group_size > limits().work_group) return CL_INVALID_WORK_GROUP_SIZE;
  cl_ulong local_memory = 0;
  clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory,
                           nullptr);
  std::size_t bytes = 0;
  {
    const std::scoped_lock lock(sizes_mutex);
    for (const auto& [place, size] : argument_sizes[kernel]) bytes += size;
  }
  if (local_memory > limits().local_memory || bytes > limits().argument_bytes) return CL_INVALID_KERNEL_ARGS;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, count, earlier, event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
