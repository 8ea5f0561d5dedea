// Other libraries' streams and memory on CUDA devices. Python has both as numbers.

#include <clfilter/cuda.hpp>

#include "bindings.hpp"

namespace clfilter::python {
namespace {

/// The bytes from one frame, slice and row to the next.
using Steps = std::array<std::ptrdiff_t, 3>;

template <class Pointer>
Pointer as_pointer(std::uintptr_t number) {
  return reinterpret_cast<Pointer>(number);  // NOLINT(performance-no-int-to-ptr)
}

/// The keys of __cuda_array_interface__ for an array with __dlpack__, and under "keeper" what holds the
/// memory. DLPack has the producer order its work before the legacy default stream.
nb::dict open_dlpack(const nb::object& producer) {
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(producer, writable, false);
  nb::ndarray<nb::ro> array(writable);
  if (!is_writable && !nb::try_cast(producer, array, false))
    throw nb::type_error("the array's __dlpack__() has failed; call it to see why");
  nb::list shape;
  nb::list strides;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.append(array.shape(axis));
    strides.append(array.stride(axis) * static_cast<std::int64_t>(array.itemsize()));
  }
  nb::dict all;
  all["shape"] = nb::tuple(shape);
  all["strides"] = nb::tuple(strides);
  all["typestr"] = std::string(sample_traits(type_of(array.dtype())).numpy_code);
  all["data"] = nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.data()), !is_writable);
  all["keeper"] = nb::capsule(new nb::ndarray<nb::ro>(array),
                              [](void* kept) noexcept { delete static_cast<nb::ndarray<nb::ro>*>(kept); });
  return all;
}

/// An object with __dlpack__, which keeps `owner` alive. `strides` count samples.
nb::ndarray<nb::array_api> offer(nb::handle owner, int device, std::uintptr_t address,
                                 const std::vector<std::size_t>& shape,
                                 const std::vector<std::int64_t>& strides, std::size_t type) {
  return {as_pointer<void*>(address),
          shape.size(),
          shape.data(),
          owner,
          strides.data(),
          dtype_of(sample_types.at(type).type),
          nb::device::cuda::value,
          device};
}

Submission submit(const Pipeline& pipeline, const Context& context, const DeviceImage& in,
                  const DeviceImage& out, bool alpha) {
  return pipeline.submit(context, in.with_alpha(alpha), out);
}

/// An image in the caller's memory, wherever that is.
struct Placing {
  Placing(const Sizes& sizes, const Steps& steps)
      : shape(shape_of(sizes)), strides{steps[2], steps[1], steps[0]} {}

  DeviceImage at(const Context& context, std::uintptr_t address) const {
    return cuda::borrow_pointer(context, as_pointer<void*>(address), shape, strides);
  }

  Shape shape;
  Strides strides;
};

/// All of a run but its stream and two addresses, so that a call has little to convert.
struct PreparedRun {
  void enqueue(const Context& context, std::uintptr_t from, std::uintptr_t to) const {
    pipeline.enqueue(context, in.at(context, from), out.at(context, to));
  }

  Pipeline pipeline;
  Placing in, out;
};

}  // namespace

void bind_cuda(nb::module_& module) {
  using cuda::Stream;
  nb::class_<Submission>(module, "Submission")
      .def("wait", &Submission::wait, Unlocked())
      .def("is_done", &Submission::is_done);
  module.def("submit", submit, Unlocked());
  nb::class_<PreparedRun>(module, "PreparedRun")
      .def("__init__",
           [](PreparedRun* self, const Pipeline& pipeline, bool alpha, const Sizes& in, const Steps& in_steps,
              const Sizes& out, const Steps& out_steps) {
             new (self) PreparedRun{pipeline, {in, in_steps}, {out, out_steps}};
             self->in.shape.alpha = alpha;
           })
      .def("enqueue", &PreparedRun::enqueue, Unlocked());
  module.def("open_dlpack", open_dlpack).def("offer", offer);
  module.def(
      "borrow_stream",
      [](const std::string& device, std::uintptr_t stream) {
        return cuda::borrow_stream(as_pointer<Stream>(stream), {.device = device, .warn = warn});
      },
      Unlocked());
  module.def("borrow_pointer", [](const Context& context, std::uintptr_t address, const Sizes& sizes,
                                  const Steps& steps) { return Placing(sizes, steps).at(context, address); });
  module.def("memory_of", [](const Context& context, const DeviceImage& image) {
    const auto [pointer, strides] = cuda::memory_of(context, image);
    return std::pair(reinterpret_cast<std::uintptr_t>(pointer),
                     Steps{strides.frame, strides.slice, strides.row});
  });
  module.def("device_holding",
             [](std::uintptr_t address) { return cuda::device_holding(as_pointer<void*>(address)); });
  module.def("order_streams", [](const Context& context, std::uintptr_t first, std::uintptr_t then) {
    cuda::order_streams(context, as_pointer<Stream>(first), as_pointer<Stream>(then));
  });
  module.def("wait_for_device", cuda::wait_for_device, Unlocked());
}

}  // namespace clfilter::python
