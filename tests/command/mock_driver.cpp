// An OpenCL platform that, asked for its devices, does what MOCK_FAULT says: empty, error, crash or hang.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

cl_int platform_info(cl_platform_id, cl_platform_info name, std::size_t room, void* value,
                     std::size_t* size) {
  const char* text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                     : name == CL_PLATFORM_VERSION  ? "OpenCL 1.2 mock"
                                                    : "Mock";
  if (size != nullptr) *size = std::strlen(text) + 1;
  if (value != nullptr) std::strncpy(static_cast<char*>(value), text, room);
  return CL_SUCCESS;
}

cl_int device_ids(cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*) {
  const char* chosen = std::getenv("MOCK_FAULT");
  const std::string_view fault = chosen != nullptr ? chosen : "";
  if (fault == "crash") std::raise(SIGKILL);
  if (fault == "hang") sleep(600);
  return fault == "error" ? CL_OUT_OF_HOST_MEMORY : CL_DEVICE_NOT_FOUND;
}

cl_int platform_ids(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  static cl_icd_dispatch functions{};
  static const cl_icd_dispatch* platform = &functions;
  functions.clGetPlatformInfo = platform_info;
  functions.clGetDeviceIDs = device_ids;
  if (platforms != nullptr) *platforms = reinterpret_cast<cl_platform_id>(&platform);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* func_name) {
  if (func_name == std::string_view("clIcdGetPlatformIDsKHR")) return reinterpret_cast<void*>(platform_ids);
  return func_name == std::string_view("clGetPlatformInfo") ? reinterpret_cast<void*>(platform_info)
                                                            : nullptr;
}
