// clfilter._core, which takes arrays of H x W x C with contiguous rows. The package around it is the public
// face.

#include <clfilter/clfilter.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "operations/srad.hpp"

namespace nb = nanobind;

namespace clfilter::python {
namespace {

using In = nb::ndarray<nb::ro, nb::ndim<3>, nb::device::cpu>;
using Out = nb::ndarray<nb::ndim<3>, nb::device::cpu>;
using Place = std::optional<std::array<int, 2>>;
using Sizes = std::tuple<std::size_t, std::size_t, int, int>;  ///< height, width, channels, bytes a sample
using Text = const std::string&;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

SampleType type_of(std::size_t bytes) { return static_cast<SampleType>(std::countr_zero(bytes)); }
Shape shape_of(const Sizes& sizes) {
  return {std::get<1>(sizes), std::get<0>(sizes), std::get<2>(sizes), type_of(std::get<3>(sizes))};
}
Sizes sizes_of(const Shape& shape) {
  return {shape.height, shape.width, shape.channels, size_of(shape.type)};
}

template <class Result, class Array>
Result view_of(const Array& array, bool alpha = false) {
  const Shape shape{array.shape(1), array.shape(0), static_cast<int>(array.shape(2)),
                    type_of(array.itemsize()), alpha};
  return {
      array.data(), shape,
      static_cast<std::ptrdiff_t>(shape.height > 1 ? array.stride(0) * array.itemsize() : shape.row_bytes())};
}

std::optional<Anchor> anchor_of(const Place& place) {
  return place ? std::optional(Anchor{(*place)[0], (*place)[1]}) : std::nullopt;
}

void warn(const std::string& message) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_WarnEx(PyExc_RuntimeWarning, message.c_str(), 2) != 0) throw nb::python_error();
}

/// Takes the interpreter's lock now and then, to let Ctrl-C and the caller's function have their say.
template <class Source, class Target>
void run_interruptibly(const Pipeline& pipeline, const Context& context, const Source& in, const Target& out,
                       nb::handle progress, bool warns = true) {
  detail::Stopwatch since_last;
  const auto poll = [&](double done) {
    if (since_last.seconds() < 0.05 && done < 1) return true;
    since_last = {};
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress.is_none()) return true;
    // NumPy's and other libraries' booleans are no `False`, but have one as their item(). None and 0 go on.
    const nb::object answer = progress(done);
    const bool is_scalar =
        nb::hasattr(answer, "item") && nb::getattr(answer, "ndim", nb::int_(1)).equal(nb::int_(0));
    return !(is_scalar ? answer.attr("item")() : answer).is(nb::bool_(false));
  };
  const nb::gil_scoped_release unlocked;
  pipeline.run_into(context, in, out, {.progress = poll, .warn = warns ? warn : nullptr});
}

nb::dict describe(const DeviceInfo& device) {
  nb::dict all;
  for (const auto& [name, value] : {std::pair("id", device.id),
                                    {"name", device.name},
                                    {"vendor", device.vendor},
                                    {"platform", device.platform},
                                    {"backend", device.backend},
                                    {"kind", to_string(device.kind)},
                                    {"version", device.version},
                                    {"driver", device.driver}}) {
    all[name] = value;
  }
  for (const auto& [name, value] : {std::pair("compute_units", device.compute_units),
                                    {"global_memory", device.global_memory},
                                    {"local_memory", device.local_memory},
                                    {"max_allocation", device.max_allocation},
                                    {"max_work_group", device.max_work_group}}) {
    all[name] = value;
  }
  all["fp64"] = device.fp64;
  if (!device.unusable.empty()) all["unusable"] = device.unusable;
  for (const auto& [name, value] : device.details) all[name.c_str()] = value;
  return all;
}

void bind_errors(nb::module_& module) {
  // The latest translator is asked first, so a base comes before what derives from it.
  const nb::exception<Error> error(module, "Error");
  const nb::exception<InvalidArgument> invalid(module, "InvalidArgument",
                                               nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  const nb::exception<FileError> file(module, "FileError", nb::make_tuple(error, nb::handle(PyExc_OSError)));
  const nb::exception<DeviceError> device(module, "DeviceError",
                                          nb::make_tuple(error, nb::handle(PyExc_RuntimeError)));
  const nb::exception<Unsupported> unsupported(module, "Unsupported", device);
  const nb::exception<OutOfMemory> memory(module, "OutOfMemory",
                                          nb::make_tuple(device, nb::handle(PyExc_MemoryError)));
  const nb::exception<Cancelled> cancelled(module, "Cancelled", error);
}

void bind_devices(nb::module_& module) {
  module.def("version", version).def("devices", [] {
    nb::list all;
    for (const DeviceInfo& device : devices()) all.append(describe(device));
    return all;
  });
  nb::class_<DeviceImage>(module, "DeviceImage").def("sizes", [](const DeviceImage& image) {
    return sizes_of(image.shape());
  });
  nb::class_<Context>(module, "Context")
      .def(
          "__init__",
          [](Context* self, Text device, std::size_t max_memory) {
            new (self) Context({.device = device, .max_memory = max_memory, .warn = warn});
          },
          Unlocked())
      .def("device", [](const Context& self) { return describe(self.device()); })
      .def(
          "allocate", [](const Context& self, const Sizes& sizes) { return self.allocate(shape_of(sizes)); },
          Unlocked())
      .def(
          "upload", [](const Context& self, const In& in) { return self.upload(view_of<ConstView>(in)); },
          Unlocked())
      .def(
          "download",
          [](const Context& self, const DeviceImage& image, const Out& out) {
            self.download(image, view_of<View>(out));
          },
          Unlocked());
}

void bind_kernel(nb::module_& module) {
  module.def("load_kernel", load_kernel).def("read_kernel", read_kernel).def("parse_window", [](Text text) {
    const Window window = parse_window(text);
    return std::pair(window.width, window.height);
  });
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__",
           [](Kernel* self, int width, int height, std::vector<double> weights) {
             new (self) Kernel({width, height}, std::move(weights));
           })
      .def("size", [](const Kernel& self) { return std::pair(self.size().width, self.size().height); })
      .def("anchor", [](const Kernel& self) { return std::pair(self.anchor().x, self.anchor().y); })
      .def("__getstate__", [](const Kernel& self) { return to_string(self); })
      .def("__setstate__", [](Kernel& self, Text text) { new (&self) Kernel(parse_kernel(text)); });
}

/// The parts and the moments are for clfilter.dask, which measures SRAD's speckle across processes.
void bind_srad(nb::module_& module, nb::class_<Pipeline>& pipeline) {
  using namespace detail;
  using Sums = std::array<std::uint64_t, 3>;  // The sum, and the high and the low half of the sum of squares.
  nb::class_<SradOptions>(module, "SradOptions")
      .def(
          "__init__",
          [](SradOptions* self, double lambda, std::optional<std::array<std::size_t, 4>> roi,
             std::optional<double> q0, double decay, Text domain) {
            new (self) SradOptions{
                lambda, roi ? std::optional(Rect{(*roi)[0], (*roi)[1], (*roi)[2], (*roi)[3]}) : std::nullopt,
                q0, decay, parse_domain(domain)};
          },
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg());
  pipeline.def("srad", [](Pipeline& self, std::int64_t iterations, const SradOptions& options) {
    self.srad(iterations, options);
  });
  pipeline.def("srad_part", [](Pipeline& self, const SradOptions& options, int kind, int source_bytes,
                               const std::vector<std::pair<double, double>>& ranges, std::int64_t iteration,
                               const std::vector<double>& speckle) {
    SradPart part{static_cast<SradPart::Kind>(kind), type_of(source_bytes), {}, iteration};
    for (std::size_t c = 0; c < ranges.size(); ++c) part.ranges.at(c) = {ranges[c].first, ranges[c].second};
    for (std::size_t c = 0; c < speckle.size(); ++c) part.speckle.at(c) = speckle[c];
    Access::steps(self).push_back(make_srad_part(part, options));
  });
  module.def(
      "count_moments",
      [](const In& j) {
        PerChannel<Moments> moments{};
        count_moments(view_of<ConstView>(j), moments);
        std::vector<Sums> sums(j.shape(2));
        for (std::size_t c = 0; c < sums.size(); ++c) {
          sums[c] = {moments[c].sum, static_cast<std::uint64_t>(moments[c].squares >> 64),
                     static_cast<std::uint64_t>(moments[c].squares)};
        }
        return sums;
      },
      Unlocked());
  module.def("speckle_of", [](const Sums& sums, std::uint64_t pixels, int real_bytes) {
    return speckle_of({sums[0], static_cast<Moments::Huge>(sums[1]) << 64 | sums[2]}, pixels,
                      type_of(real_bytes));
  });
}

template <Pipeline& (Pipeline::*operation)(Window, const RankOptions&)>
void add_rank(Pipeline& self, std::array<int, 2> size, Text border, const Place& anchor) {
  (self.*operation)({size[0], size[1]}, {Border::parse(border), anchor_of(anchor)});
}

void bind_pipeline(nb::module_& module) {
  nb::class_<Operand>(module, "Operand")
      .def(nb::init<DeviceImage>())
      .def(
          "__init__", [](Operand* self, const In& array) { new (self) Operand(view_of<ConstView>(array)); },
          nb::keep_alive<1, 2>());

  const auto any = nb::arg().none();
  nb::class_<Pipeline> pipeline(module, "Pipeline");
  pipeline.def(nb::init<>())
      .def(
          "correlate",
          [](Pipeline& self, const Kernel& kernel, Text border, const Place& anchor, bool flip,
             bool normalize, double scale, double offset, Text alpha) {
            self.correlate(kernel, {Border::parse(border), anchor_of(anchor), flip, normalize, scale, offset,
                                    parse_alpha(alpha)});
          },
          any, any, any, any, any, any, any, any)
      .def(
          "stencil",
          [](Pipeline& self, const Kernel& kernel, std::int64_t steps, Text border, const Place& anchor,
             bool normalize) {
            self.stencil(kernel, {steps, Border::parse(border), anchor_of(anchor), normalize});
          },
          any, any, any, any, any)
      .def("median", add_rank<&Pipeline::median>, any, any, any)
      .def("erode", add_rank<&Pipeline::erode>, any, any, any)
      .def("dilate", add_rank<&Pipeline::dilate>, any, any, any)
      .def(
          "add",
          [](Pipeline& self, const Operand& second, double a, double b) {
            self.add(second, {a, b});
          },
          nb::keep_alive<1, 2>())
      .def(
          "matmul", [](Pipeline& self, const Operand& right) { self.matmul(right); }, nb::keep_alive<1, 2>())
      .def("output_sizes",
           [](const Pipeline& self, const Sizes& in, int bytes) {
             return sizes_of(self.output_shape(shape_of(in), type_of(bytes)));
           })
      .def(
          "run_host",
          [](const Pipeline& self, const Context& context, const In& in, const Out& out, bool alpha,
             nb::handle progress, bool warns) {
            run_interruptibly(self, context, view_of<ConstView>(in, alpha), view_of<View>(out), progress,
                              warns);
          },
          any, any, any, any, any, any)
      .def(
          "run_device",
          [](const Pipeline& self, const Context& context, const DeviceImage& in, const DeviceImage& out,
             bool alpha, nb::handle progress) {
            detail::Plane plane = detail::Access::plane(detail::Access::engine(context), in);
            plane.shape.alpha = alpha;
            run_interruptibly(self, context, detail::Access::make_image(context, std::move(plane)), out,
                              progress);
          },
          any, any, any, any, any);
  bind_srad(module, pipeline);
}

}  // namespace
}  // namespace clfilter::python

NB_MODULE(_core, module) {
  using namespace clfilter::python;
  // Contexts that are cached, or held by a daemon thread, outlive the module on purpose.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_devices(module);
  bind_kernel(module);
  bind_pipeline(module);
}
