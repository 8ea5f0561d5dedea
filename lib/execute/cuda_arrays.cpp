// Arrays with any strides in a CUDA device's memory.

#include <clfilter/cuda.hpp>
#include <clfilter/error.hpp>

#include "backends/cuda.hpp"
#include "context/replay.hpp"
#include "execute/overrides.hpp"
#include "methods/common/pointwise.hpp"
#include "values/strided_copy.hpp"

namespace clfilter {
namespace detail {
namespace {

/// The array's strides, if a plane can have them.
std::optional<Strides> plane_strides_of(const ConstArray& array) {
  const std::optional<Strides> strides = array.layout.image_strides();
  return strides && std::min({strides->row, strides->slice, strides->frame}) >= 0 ? strides : std::nullopt;
}

/// Of the plane, only the buffer and the start count.
Plane borrowed_bytes(Backend& backend, const ConstArray& array) {
  const auto address = reinterpret_cast<std::uintptr_t>(array.data);
  std::uintptr_t lowest = address;
  std::size_t bytes = size_of(array.layout.type);
  for (const ArrayLayout::Axis& axis : array.layout.axes) {
    const std::size_t spanned = (axis.size - 1) * std::abs(axis.stride);
    lowest -= axis.stride < 0 ? spanned : 0;
    bytes += spanned;
  }
  std::shared_ptr<Buffer> buffer = adopt_cuda_memory(backend, lowest, bytes);
  const std::size_t start = address - cuda_address(backend, *buffer);
  return {.buffer = std::move(buffer), .start = start};
}

void emit_strided_copy(Lowering& lowering, StridedCopy copy, const Plane& from, const Plane& to) {
  // The widest unit that every address is a multiple of.
  std::size_t bits = 8 | copy.run_bytes | from.start | to.start;
  for (const StridedCopy::Axis& axis : copy.axes) bits |= axis.from | axis.to;
  const Index unit = Index{1} << std::countr_zero(bits);
  if (std::cmp_greater(copy.run_bytes, unit)) copy.axes.push_back({copy.run_bytes / unit, unit, unit});

  std::vector<Index> numbers{1, static_cast<Index>(from.start), static_cast<Index>(to.start)};
  for (const auto& [size, from_stride, to_stride] : copy.axes) {
    numbers.insert(numbers.end(), {static_cast<Index>(size), from_stride, to_stride});
    numbers[0] *= static_cast<Index>(size);
  }
  constexpr std::size_t each = 4;
  ProgramSource source{"copy_strided", {"common/strided_copy.cl"}, {}};
  source.constants.set("UNIT_BYTES", unit).set("AXES", copy.axes.size()).set("EACH", each);
  const ScheduledProgram program = scalar_program(lowering, SampleType::f32, source);
  lowering.launch(
      program,
      {divide_up(numbers[0], each * program.schedule.group()), 1, 64.0 * static_cast<double>(numbers[0])},
      Arguments(SampleType::f32)
          .buffer(from.buffer)
          .buffer(to.buffer)
          .bytes_of("Copy", std::as_bytes(std::span(numbers))));
}

/// Copies between an image and an array, and does not wait.
void enqueue_copy(const Context& context, const DeviceImage& image, const ConstArray& array, bool to_image) {
  struct : RunWatcher {
    void complete(double) override {}
    void poll(double) override {}
  } nobody;
  Engine& engine = Access::engine(context);
  if (!engine.backend->traits().has_one_stream)
    throw InvalidArgument("an array can be borrowed only by a Context from borrow_stream()");
  const Plane& plane = Access::plane(engine, image);
  const ArrayLayout in_plane = array.layout.in_image(plane.strides());
  Session session(engine);
  session.runs_ahead = true;
  lower_and_replay(session, nobody, overrides_for(engine, {}), [&](Lowering& lowering) {
    const Plane own = lowering.adopt(plane);
    const Plane borrowed = lowering.adopt(borrowed_bytes(*engine.backend, array));
    if (to_image) return emit_strided_copy(lowering, {array.layout, in_plane}, borrowed, own);
    emit_strided_copy(lowering, {in_plane, array.layout}, own, borrowed);
  });
  session.leave_running();
}

}  // namespace
}  // namespace detail

DeviceImage cuda::image_of(const Context& context, const ConstArray& array) {
  if (const std::optional<Strides> strides = detail::plane_strides_of(array))
    return borrow_pointer(context, const_cast<void*>(array.data), array.layout.shape(), strides);
  DeviceImage copy = context.allocate(array.layout.shape());
  detail::enqueue_copy(context, copy, array, true);
  return copy;
}

void cuda::write_as_image(const Context& context, const Array& array,
                          const std::function<void(const DeviceImage&)>& write) {
  if (const std::optional<Strides> strides = detail::plane_strides_of(array))
    return write(borrow_pointer(context, array.data, array.layout.shape(), strides));
  const DeviceImage copy = context.allocate(array.layout.shape());
  write(copy);
  detail::enqueue_copy(context, copy, array, false);
}

}  // namespace clfilter
