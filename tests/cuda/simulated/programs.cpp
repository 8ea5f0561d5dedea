// Modules and launches.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 200
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>

#include <stdexcept>
#include <string>
#include <vector>

#include "driver.hpp"

namespace simulated {
namespace {

const cl::CommandQueue& pocl_queue() {
  static const auto& queue = *new cl::CommandQueue(cl::Context(CL_DEVICE_TYPE_CPU));
  return queue;
}

cl::Program built(const std::string& source) {
  cl::Program program(pocl_queue().getInfo<CL_QUEUE_CONTEXT>(), source);
  program.build("-cl-std=CL1.2 -cl-kernel-arg-info");
  return program;
}

struct Parameter {
  bool is_pointer;
  std::size_t size;
};

struct Function {
  std::string source;
  cl::Kernel kernel;
  std::vector<Parameter> parameters;

  /// A CUDA launch does not say how large its arguments are, and OpenCL cannot be asked. So a second build
  /// has an empty kernel for each parameter, whose required group is as large as its type.
  void find(const char* name) {
    kernel = cl::Kernel(built(source), name);
    std::string probes;
    for (cl_uint k = 0; k < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++k) {
      const std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(k);
      parameters.push_back({type.ends_with('*'), 0});
      probes += "\n__kernel __attribute__((reqd_work_group_size(sizeof(" + type + "), 1, 1))) void probe" +
                std::to_string(k) + "() {}";
    }
    const cl::Program probed = built(source + probes);
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      parameters[k].size = cl::Kernel(probed, ("probe" + std::to_string(k)).c_str())
                               .getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(
                                   pocl_queue().getInfo<CL_QUEUE_DEVICE>())[0];
    }
  }

  void run(const std::vector<std::string>& arguments, const cl::NDRange& all, const cl::NDRange& group) {
    for (cl_uint k = 0; k < arguments.size(); ++k) {
      const char* bytes = arguments[k].data();
      if (!parameters[k].is_pointer) {
        kernel.setArg(k, arguments[k].size(), bytes);
      } else if (clSetKernelArgSVMPointer(kernel(), k, *reinterpret_cast<void* const*>(bytes)) !=
                 CL_SUCCESS) {
        throw std::runtime_error("PoCL has refused a pointer");
      }
    }
    pocl_queue().enqueueNDRangeKernel(kernel, cl::NullRange, all, group);
    pocl_queue().finish();
  }
};

}  // namespace
}  // namespace simulated

CUresult cuModuleLoadData(CUmodule* module, const void* source) {
  *module = reinterpret_cast<CUmodule>(new simulated::Function{static_cast<const char*>(source), {}, {}});
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  cuCtxSynchronize();
  delete reinterpret_cast<simulated::Function*>(module);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  reinterpret_cast<simulated::Function*>(module)->find(name);
  *function = reinterpret_cast<CUfunction>(module);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
  return *value = 1024, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned x, unsigned y, unsigned z, unsigned group, unsigned,
                        unsigned, unsigned, CUstream stream, void** values, void**) {
  auto* function = reinterpret_cast<simulated::Function*>(handle);
  std::vector<std::string> arguments;
  for (const simulated::Parameter& each : function->parameters)
    arguments.emplace_back(static_cast<const char*>(values[arguments.size()]), each.size);
  ++simulated::counts.launches;
  simulated::enqueue(stream, [=] {
    function->run(arguments, {std::size_t{x} * group, y, z}, {group, 1, 1});
  });
  return CUDA_SUCCESS;
}
