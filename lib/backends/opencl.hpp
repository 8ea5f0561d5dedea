// What the files of the OpenCL backend share.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
// A program that links us may compile CLHPP with other settings. Its inline functions must not replace ours.
#define cl clfilter_cl
#include <CL/opencl.hpp>

#include "backends/drivers.hpp"

namespace clfilter::detail {

/// `what` is the call or the command that gave the error.
[[noreturn]] void raise_opencl_error(std::string_view what, cl_int code);

/// Runs OpenCL calls, and turns their failure into a DeviceError.
template <class Calls>
decltype(auto) checked(Calls&& calls) {
  try {
    return calls();
  } catch (const cl::Error& error) {
    raise_opencl_error(error.what(), error.err());
  }
}

DeviceInfo describe(const cl::Device& device, std::string id);

/// With a queue, works on that and in its context; without, makes its own.
std::unique_ptr<Backend> open_opencl(const cl::Device& device, DeviceInfo info,
                                     const cl::CommandQueue& lent = {});

cl_device_id opencl_device_of(const Backend& backend);

/// A caller's buffer, which must be of the backend's context and hold `bytes`.
std::unique_ptr<Buffer> adopt_opencl_buffer(Backend& backend, cl_mem memory, std::size_t bytes);

}  // namespace clfilter::detail
