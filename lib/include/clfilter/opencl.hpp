// For a program that has OpenCL objects of its own. It links OpenCL itself, and sets
// CL_TARGET_OPENCL_VERSION (120 or more) before it includes this.
#pragma once

#include <clfilter/context.hpp>

#include <CL/cl.h>

namespace clfilter::opencl {

/// A context that works on the caller's in-order queue, and so in its cl_context and on its device.
/// The queue is retained. `options.device` is not used.
Context borrow_queue(cl_command_queue queue, const ContextOptions& options = {});

/// The device of a context, which lives as long as that. Throws InvalidArgument if it is not OpenCL's.
cl_device_id device_of(const Context& context);

/// The caller's buffer as an image, without a copy. The buffer is retained, and belongs to the cl_context of
/// the borrowed queue. `stride` (0: no gaps) and `offset` are in bytes.
DeviceImage borrow_buffer(const Context& context, cl_mem buffer, const Shape& shape, std::size_t stride = 0,
                          std::size_t offset = 0);

}  // namespace clfilter::opencl
