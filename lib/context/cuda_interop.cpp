#include "backends/cuda.hpp"

#include <clfilter/error.hpp>

#include "context/device_choice.hpp"
#include "context/engine.hpp"
#include "values/samples.hpp"

namespace clfilter::cuda {
namespace {

detail::Backend& backend_of(const Context& context) { return *detail::Access::engine(context).backend; }

}  // namespace

Context borrow_stream(Stream stream, const ContextOptions& options) {
  std::unique_ptr<detail::Backend> backend =
      detail::open_device(options.device.empty() ? "cuda:0" : options.device);
  detail::lend_cuda_stream(*backend, stream);
  return detail::Access::make_context(std::move(backend), options);
}

DeviceImage borrow_pointer(const Context& context, void* pointer, const Shape& shape,
                           std::optional<Strides> strides) {
  using namespace detail;
  Backend& backend = backend_of(context);
  if (!backend.traits().has_one_stream)
    throw InvalidArgument("a pointer can be borrowed only by a Context from borrow_stream()");
  require_valid(shape);
  const auto row_bytes = static_cast<Index>(shape.row_bytes());
  const auto size = static_cast<Index>(size_of(shape.type));
  Strides steps = strides.value_or(even_strides(shape, row_bytes));
  Index spanned = row_bytes;
  for (const auto& [count, stride] :
       {std::pair(shape.height, &steps.row), {shape.depth, &steps.slice}, {shape.frames, &steps.frame}}) {
    if (count == 1) *stride = spanned;
    if (*stride < row_bytes || *stride % size != 0)
      throw InvalidArgument(
          cat("a stride (", *stride, ") must be at least ", row_bytes, " bytes, and a multiple of ", size));
    spanned = *stride * static_cast<Index>(count);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address % size != 0) throw InvalidArgument(cat("the pointer must be a multiple of ", size));

  std::shared_ptr<Buffer> buffer = adopt_cuda_memory(backend, address, extent(shape, steps));
  const std::size_t start = address - cuda_address(backend, *buffer);
  return Access::make_image(context, Plane::in(std::move(buffer), shape, steps, start));
}

Memory memory_of(const Context& context, const DeviceImage& image) {
  const detail::Plane& plane = detail::Access::plane(detail::Access::engine(context), image);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver has addresses as numbers.
  return {reinterpret_cast<void*>(detail::cuda_address(backend_of(context), *plane.buffer) + plane.start),
          plane.strides()};
}

std::uint64_t capture_of(Stream stream) { return detail::cuda_capture_of(stream); }

int device_holding(const void* pointer) {
  return detail::cuda_device_holding(reinterpret_cast<std::uintptr_t>(pointer));
}

void order_streams(const Context& context, Stream first, Stream then) {
  detail::order_cuda_streams(backend_of(context), first, then);
}

void wait_for_device(const Context& context) { detail::wait_for_cuda_device(backend_of(context)); }

}  // namespace clfilter::cuda
