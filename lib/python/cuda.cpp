// Other libraries' streams and memory on CUDA devices. Python has both as numbers.

#include <clfilter/cuda.hpp>

#include "bindings.hpp"

namespace clfilter::python {
namespace {

using ByteStrides = std::vector<std::ptrdiff_t>;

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

/// All of a run but its stream and two addresses, so that a call has little to convert.
struct PreparedRun {
  /// Calls `run` with the input and the output as images.
  void between(const Context& context, std::uintptr_t from, std::uintptr_t to, const auto& run) const {
    cuda::write_as_image(context, {as_pointer<void*>(to), out}, [&](const DeviceImage& result) {
      run(cuda::image_of(context, {as_pointer<void*>(from), in}), result);
    });
  }

  void enqueue(const Context& context, std::uintptr_t from, std::uintptr_t to) const {
    between(context, from, to, [&](const DeviceImage& image, const DeviceImage& result) {
      pipeline.enqueue(context, image, result);
    });
  }

  /// For steps with placeholders, whose layouts are `seconds`.
  void enqueue_with(const Context& context, std::uintptr_t from, std::uintptr_t to,
                    const std::vector<std::uintptr_t>& addresses) const {
    std::vector<Operand> images;
    for (const ArrayLayout& layout : seconds)
      images.emplace_back(cuda::image_of(context, {as_pointer<void*>(addresses.at(images.size())), layout}));
    between(context, from, to, [&](const DeviceImage& image, const DeviceImage& result) {
      pipeline.with_images(images).enqueue(context, image, result);
    });
  }

  void run(const Context& context, std::uintptr_t from, std::uintptr_t to, nb::handle progress,
           nb::handle tables) const {
    run_interruptibly(progress, true, tables, [&](const RunOptions& options) {
      between(context, from, to, [&](const DeviceImage& image, const DeviceImage& result) {
        pipeline.run_into(context, image, result, options);
      });
    });
  }

  Pipeline pipeline;
  ArrayLayout in, out;
  std::vector<ArrayLayout> seconds{};
};

/// It is done once all that the context's stream has now is done.
Submission mark_stream(const Context& context) {
  const DeviceImage pixel = context.allocate({1, 1});
  return Pipeline().submit(context, pixel, context.allocate({1, 1}));
}

}  // namespace

void bind_cuda(nb::module_& module) {
  using cuda::Stream;
  nb::class_<Submission>(module, "Submission")
      .def("wait", &Submission::wait, Unlocked())
      .def("is_done", &Submission::is_done);
  module.def("mark_stream", mark_stream, Unlocked());
  const auto any = nb::arg().none();
  nb::class_<PreparedRun>(module, "PreparedRun")
      .def("__init__",
           [](PreparedRun* self, const Pipeline& pipeline, const ArrayLayout& in,
              const ByteStrides& in_strides, const ArrayLayout& out, const ByteStrides& out_strides) {
             new (self) PreparedRun{pipeline, with_strides(in, in_strides), with_strides(out, out_strides)};
           })
      .def("add_second",
           [](PreparedRun& self, const ArrayLayout& layout, const ByteStrides& strides) {
             self.seconds.push_back(with_strides(layout, strides));
           })
      .def("enqueue_with", &PreparedRun::enqueue_with, Unlocked())
      .def("enqueue", &PreparedRun::enqueue, Unlocked())
      .def("run", &PreparedRun::run, any, any, any, any, any);
  module.def("open_dlpack", open_dlpack).def("offer", offer);
  module.def(
      "borrow_stream",
      [](const std::string& device, std::uintptr_t stream) {
        return cuda::borrow_stream(as_pointer<Stream>(stream), {.device = device, .warn = warn});
      },
      Unlocked());
  module.def(
      "image_of",
      [](const Context& context, std::uintptr_t address, const ArrayLayout& layout,
         const ByteStrides& strides) {
        return cuda::image_of(context, {as_pointer<void*>(address), with_strides(layout, strides)});
      },
      Unlocked());
  module.def("memory_of", [](const Context& context, const DeviceImage& image, const ArrayLayout& layout) {
    const auto [pointer, strides] = cuda::memory_of(context, image);
    return std::pair(reinterpret_cast<std::uintptr_t>(pointer), layout.in_image(strides));
  });
  module.def("capture_of",
             [](std::uintptr_t stream) { return cuda::capture_of(as_pointer<Stream>(stream)); });
  module.def("device_holding",
             [](std::uintptr_t address) { return cuda::device_holding(as_pointer<void*>(address)); });
  module.def("order_streams", [](const Context& context, std::uintptr_t first, std::uintptr_t then) {
    cuda::order_streams(context, as_pointer<Stream>(first), as_pointer<Stream>(then));
  });
  module.def("wait_for_device", cuda::wait_for_device, Unlocked());
}

}  // namespace clfilter::python
