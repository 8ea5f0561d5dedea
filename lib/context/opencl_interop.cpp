#include "backends/opencl.hpp"

#include <clfilter/error.hpp>
#include <clfilter/opencl.hpp>

#include "context/engine.hpp"
#include "values/samples.hpp"

namespace clfilter::opencl {

Context borrow_queue(cl_command_queue queue, const ContextOptions& options) {
  if (queue == nullptr) throw InvalidArgument("the queue to borrow is null");
  return detail::checked([&] {
    const cl::CommandQueue lent(queue, true);
    if ((lent.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      throw InvalidArgument("the queue runs out of order; lend an in-order queue");
    }
    const cl::Device device = lent.getInfo<CL_QUEUE_DEVICE>();
    return detail::Access::make_context(
        detail::open_opencl(device, detail::describe(device, "opencl:borrowed"), lent), options);
  });
}

cl_device_id device_of(const Context& context) {
  return detail::opencl_device_of(*detail::Access::engine(context).backend);
}

DeviceImage borrow_buffer(const Context& context, cl_mem buffer, const Shape& shape, std::size_t stride,
                          std::size_t offset) {
  if (buffer == nullptr) throw InvalidArgument("the buffer to borrow is null");
  detail::require_valid(shape);
  if (stride == 0) stride = shape.row_bytes();
  const std::size_t size = size_of(shape.type);
  if (stride < shape.row_bytes() || stride % size != 0 || offset % size != 0) {
    throw InvalidArgument(detail::cat("the stride (", stride, ") must be at least ", shape.row_bytes(),
                                      " bytes, and it and the offset (", offset, ") multiples of ", size));
  }
  detail::Backend& backend = *detail::Access::engine(context).backend;
  const Strides strides = detail::even_strides(shape, static_cast<detail::Index>(stride));
  auto adopted = detail::adopt_opencl_buffer(backend, buffer, offset + detail::extent(shape, strides));
  return detail::Access::make_image(context, detail::Plane::in(std::move(adopted), shape, strides, offset));
}

}  // namespace clfilter::opencl
