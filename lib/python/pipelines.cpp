// Steps, runs, and the passes that clfilter.dask asks for.

#include <algorithm>
#include <chrono>

#include "bindings.hpp"

namespace clfilter::python {
namespace {

/// The begin and the size along Y and then X, as NumPy orders them.
using Box = std::array<std::pair<std::ptrdiff_t, std::size_t>, 2>;

Region region_of(const Box& box) {
  return {{{{box[1].first, box[1].second}, {box[0].first, box[0].second}}}};
}
Box box_of(const Region& region) {
  return {{{region.axes[1].begin, region.axes[1].size}, {region.axes[0].begin, region.axes[0].size}}};
}

/// _settings.py has brought each value into one of these types.
Setting setting_of(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (nb::isinstance<Kernel>(value)) return nb::cast<const Kernel&>(value);
  if (nb::isinstance<Operand>(value)) return nb::cast<const Operand&>(value);
  return nb::cast<std::vector<double>>(value);
}

/// NumPy's and other libraries' booleans are not `False`, but have it as their item(). None and 0 are not
/// either.
bool is_false(const nb::object& answer) {
  const bool is_scalar =
      nb::hasattr(answer, "item") && nb::getattr(answer, "ndim", nb::int_(1)).equal(nb::int_(0));
  return (is_scalar ? answer.attr("item")() : answer).is(nb::bool_(false));
}

/// Calls `run` without the interpreter's lock, and takes that now and then, to let Ctrl-C and the caller's
/// function have their say.
template <class Run>
void run_interruptibly(nb::handle progress, bool warns, Run&& run) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds interval(50);
  auto next = Clock::now() + interval;
  const auto poll = [&](double done) {
    if (Clock::now() < next && (done < 1 || progress.is_none())) return true;
    next = Clock::now() + interval;
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return progress.is_none() || !is_false(progress(done));
  };
  const nb::gil_scoped_release unlocked;
  run(RunOptions{.progress = poll, .warn = warns ? warn : nullptr});
}

/// For pickle: a column and a row, or no column and all the weights; the width; the anchor; the scale and the
/// offset.
using KernelState =
    std::tuple<std::pair<std::vector<double>, std::vector<double>>, int, int, int, double, double>;

KernelState state_of(const Kernel& kernel) {
  const auto factors = kernel.factors();
  return {factors ? *factors : std::pair(std::vector<double>{}, kernel.weights()),
          kernel.size().width,
          kernel.anchor().x,
          kernel.anchor().y,
          kernel.scale(),
          kernel.offset()};
}

Kernel kernel_from(const KernelState& state) {
  const auto& [weights, width, x, y, scale, offset] = state;
  const auto& [column, rest] = weights;
  const Kernel plain = column.empty()
                           ? Kernel({width, static_cast<int>(rest.size()) / std::max(width, 1)}, rest)
                           : Kernel::outer_product(column, rest);
  return plain.with_anchor({x, y}).with_scale(scale).with_offset(offset);
}

void bind_values(nb::module_& module) {
  module.def("load_kernel", load_kernel).def("read_kernel", read_kernel);
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__",
           [](Kernel* self,
              const nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>& rows) {
             const auto side = [&](int axis) {
               return static_cast<int>(std::min<std::size_t>(rows.shape(axis), INT32_MAX));
             };
             new (self) Kernel({side(1), side(0)}, {rows.data(), rows.data() + rows.size()});
           })
      .def("__getstate__", state_of)
      .def("__setstate__",
           [](Kernel& self, const KernelState& state) { new (&self) Kernel(kernel_from(state)); });
  nb::class_<Operand>(module, "Operand")
      .def(nb::init<DeviceImage>())
      .def(
          "__init__", [](Operand* self, const In& array) { new (self) Operand(view_of<ConstView>(array)); },
          nb::keep_alive<1, 2>())
      .def_static("placeholder", [](const Sizes& sizes) { return Operand::placeholder(shape_of(sizes)); });
}

void bind_passes(nb::module_& module) {
  nb::class_<PlanPass>(module, "Pass")
      .def("inputs", &PlanPass::inputs)
      .def("output", &PlanPass::output)
      .def("output_sizes", [](const PlanPass& self) { return sizes_of(self.output_shape()); })
      .def("needs",
           [](const PlanPass& self, const Box& box) {
             std::vector<Box> boxes;
             std::ranges::transform(self.needs(region_of(box)), std::back_inserter(boxes), box_of);
             return boxes;
           })
      .def("measures", &PlanPass::measures)
      .def(
          "measure",
          [](const PlanPass& self, const Context& context, const In& part, const Box& box) {
            return self.measure(context, view_of<ConstView>(part), region_of(box));
          },
          Unlocked())
      .def("merge", &PlanPass::merge)
      .def("run", [](const PlanPass& self, const Context& context, const std::vector<In>& parts,
                     const Box& box, const Measurements& measurements, const Out& out) {
        std::vector<ConstView> views;
        views.reserve(parts.size());
        for (const In& part : parts) views.push_back(view_of<ConstView>(part));
        run_interruptibly(nb::none(), true, [&](const RunOptions& options) {
          self.run_into(context, views, region_of(box), measurements, view_of<View>(out), options);
        });
      });
}

}  // namespace

void bind_pipelines(nb::module_& module) {
  bind_values(module);
  bind_passes(module);
  const auto any = nb::arg().none();
  nb::class_<Pipeline>(module, "Pipeline")
      .def(nb::init<>())
      .def("apply",
           [](Pipeline& self, const std::string& operation, const nb::dict& values) {
             Settings settings;
             for (const auto [name, value] : values)
               settings.emplace(nb::cast<std::string>(name), setting_of(value));
             self.apply(operation, settings);
           })
      .def("output_sizes",
           [](const Pipeline& self, const Sizes& in, bool alpha, std::size_t type) {
             return sizes_of(self.output_shape(shape_of(in, alpha), sample_types.at(type).type));
           })
      .def("passes",
           [](const Pipeline& self, const Sizes& in, bool alpha, std::size_t type, std::size_t overlap) {
             return self.plan(shape_of(in, alpha), sample_types.at(type).type).passes(overlap);
           })
      .def(
          "run_host",
          [](const Pipeline& self, const Context& context, const In& in, const Out& out, bool alpha,
             nb::handle progress, bool warns) {
            run_interruptibly(progress, warns, [&](const RunOptions& options) {
              self.run_into(context, view_of<ConstView>(in, alpha), view_of<View>(out), options);
            });
          },
          any, any, any, any, any, any)
      .def(
          "run_device",
          [](const Pipeline& self, const Context& context, const DeviceImage& in, const DeviceImage& out,
             bool alpha, nb::handle progress) {
            run_interruptibly(progress, true, [&](const RunOptions& options) {
              self.run_into(context, in.with_alpha(alpha), out, options);
            });
          },
          any, any, any, any, any);
}

}  // namespace clfilter::python
