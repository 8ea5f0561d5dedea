// For LD_PRELOAD. It makes the launch number FAILING_LAUNCH (from 1) fail as LAUNCH_FAULT says:
//
// aborted   it is queued, and then dropped by the driver.
// refused   it, and each one after it, gets CL_OUT_OF_RESOURCES.
// short     it alone gets CL_OUT_OF_RESOURCES, as from Intel's driver when memory is short.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <string_view>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                              const size_t* items, const size_t* group, cl_uint count,
                              const cl_event* earlier, cl_event* event) {
  const auto launch =
      reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"));
  static std::atomic<int> launches = 0;
  const int beyond = ++launches - std::atoi(std::getenv("FAILING_LAUNCH"));
  const std::string_view fault = std::getenv("LAUNCH_FAULT");
  if ((beyond >= 0 && fault == "refused") || (beyond == 0 && fault == "short")) return CL_OUT_OF_RESOURCES;
  if (beyond != 0) return launch(queue, kernel, axes, offset, items, group, count, earlier, event);

  cl_context context = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  clFinish(queue);
  cl_event gate = clCreateUserEvent(context, nullptr);
  const cl_int status = launch(queue, kernel, axes, offset, items, group, 1, &gate, event);
  clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES);
  return status;
}
