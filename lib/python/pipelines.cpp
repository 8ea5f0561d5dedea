// Steps, runs, and the passes that clfilter.dask asks for.

#include <algorithm>

#include "bindings.hpp"

namespace clfilter::python {
namespace {

/// The begin and the size along T, Z, Y and X, as NumPy orders them.
using Box = std::array<std::pair<std::ptrdiff_t, std::size_t>, Region::axis_count>;

Region region_of(const Box& box) {
  Region region;
  std::ranges::transform(box, region.axes.rbegin(), [](const auto& along) {
    return Region::Interval{along.first, along.second};
  });
  return region;
}

Box box_of(const Region& region) {
  Box box;
  std::ranges::transform(region.axes, box.rbegin(),
                         [](const Region::Interval& along) { return std::pair(along.begin, along.size); });
  return box;
}

/// _settings.py has brought each value into one of these types.
Setting setting_of(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (nb::isinstance<Kernel>(value)) return nb::cast<const Kernel&>(value);
  if (nb::isinstance<Operand>(value)) return nb::cast<const Operand&>(value);
  if (nb::isinstance<UserFilter>(value)) return nb::cast<const UserFilter&>(value);
  if (nb::isinstance<nb::dict>(value)) return nb::cast<NamedNumbers>(value);
  if (nb::len(value) > 0 && nb::isinstance<Operand>(value[0])) return nb::cast<std::vector<Operand>>(value);
  return nb::cast<std::vector<double>>(value);
}

Settings settings_of(const nb::dict& values) {
  Settings settings;
  for (const auto [name, value] : values) settings.emplace(nb::cast<std::string>(name), setting_of(value));
  return settings;
}

/// A step that is not among operations(), such as keep_as, gets an Operation whose flags are all false.
const Operation& operation_named(const std::string& name) {
  static const Operation unlisted{};
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  return found != operations().end() ? **found : unlisted;
}

/// For each step its operation and its settings, which are text, flags or images. It throws for a wrong one.
nb::list list_of_steps(const std::vector<StepOption>& options) {
  const std::vector<NamedStep> steps = steps_of(options);
  pipeline_of(steps);
  nb::list all;
  for (const NamedStep& step : steps) {
    nb::dict settings;
    for (const auto& [name, value] : step.settings) {
      if (const auto* text = std::get_if<std::string>(&value)) settings[name.c_str()] = *text;
      if (const auto* flag = std::get_if<bool>(&value)) settings[name.c_str()] = *flag;
      if (const auto* image = std::get_if<Operand>(&value)) settings[name.c_str()] = Operand(*image);
      if (const auto* images = std::get_if<std::vector<Operand>>(&value))
        settings[name.c_str()] = std::vector(*images);
    }
    all.append(nb::make_tuple(step.operation, settings));
  }
  return all;
}

/// For pickle: the factors, or no column and all the weights; the size; the anchor; the scale and the offset.
using KernelState =
    std::tuple<std::array<std::vector<double>, 3>, std::array<int, 3>, std::array<int, 3>, double, double>;

KernelState state_of(const Kernel& kernel) {
  const auto factors = kernel.factors();
  const Window size = kernel.size();
  const Anchor anchor = kernel.anchor();
  return {{factors ? factors->first : std::vector<double>{}, factors ? factors->second : kernel.weights(),
           kernel.factor_along_z()},
          {size.width, size.height, size.depth},
          {anchor.x, anchor.y, anchor.z.value_or(0)},
          kernel.scale(),
          kernel.offset()};
}

Kernel kernel_from(const KernelState& state) {
  const auto& [weights, size, anchor, scale, offset] = state;
  const auto& [column, rest, along_z] = weights;
  const Kernel plain = column.empty() ? Kernel({size[0], size[1], size[2]}, rest)
                                      : Kernel::outer_product(column, rest, along_z);
  return plain.with_anchor({anchor[0], anchor[1], anchor[2]}).with_scale(scale).with_offset(offset);
}

template <class Real>
void make_kernel(Kernel* self,
                 const nb::ndarray<const Real, nb::ndim<3>, nb::c_contig, nb::device::cpu>& slices) {
  const auto side = [&](int axis) {
    return static_cast<int>(std::min<std::size_t>(slices.shape(axis), INT32_MAX));
  };
  new (self) Kernel({side(2), side(1), side(0)}, {slices.data(), slices.data() + slices.size()});
}

void bind_values(nb::module_& module) {
  module.def("load_kernel", load_kernel).def("read_kernel", read_kernel);
  module.def("gaussian_weights", [](double sigma, int order, int radius) {
    return Kernel::gaussian_derivative(sigma, order, radius).weights();
  });
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__", make_kernel<float>, nb::arg().noconvert())
      .def("__init__", make_kernel<double>)
      .def_static("outer_product", &Kernel::outer_product)
      .def("__getstate__",
           [](const Kernel& self) {
             const bool follows_axes = &self.for_volumes() != &self;
             return std::tuple(self.preset(), state_of(self),
                               follows_axes ? std::optional(state_of(self.for_volumes())) : std::nullopt);
           })
      .def("__setstate__", [](Kernel& self,
                              const std::tuple<std::string, KernelState, std::optional<KernelState>>& state) {
        const auto& [preset, flat, in_volumes] = state;
        new (&self) Kernel(!preset.empty() ? parse_kernel(preset)
                           : in_volumes    ? kernel_from(flat).with_form_for_volumes(kernel_from(*in_volumes))
                                           : kernel_from(flat));
      });
  module.def("has_unit", [](const std::string& weights) {
    return has_unit({"", Parameter::Kind::weights, "", ""}, weights);
  });
  module.def("parse_recipe", [](const std::string& text) { return list_of_steps(parse_recipe(text)); });
  module.def("read_recipe",
             [](const std::filesystem::path& path) { return list_of_steps(read_recipe(path)); });

  module.def("read_filter", read_filter);
  nb::class_<UserFilter>(module, "UserFilter",
                         "A filter's source text, for program(). Messages call it `name`.")
      .def(nb::init<const std::string&, const std::string&>(), nb::arg("source"),
           nb::arg("name") = "filter.cl")
      .def("hazards", &UserFilter::hazards, "What in the source devices may differ on.")
      .def("__getstate__",
           [](const UserFilter& self) {
             return std::pair(nb::bytes(self.source().data(), self.source().size()), self.name());
           })
      .def("__setstate__", [](UserFilter& self, const std::pair<nb::bytes, std::string>& state) {
        new (&self) UserFilter({state.first.c_str(), state.first.size()}, state.second);
      });
  module.def("takes_labels", [](const std::string& name) { return operation_named(name).takes_labels; });
  module.def("uses_scale", [](const std::string& name) { return operation_named(name).uses_scale; });
  module.def("mixes_channels", [](const std::string& name, const nb::dict& values) {
    const Operation& operation = operation_named(name);
    return operation.mixes_channels && (operation.keeps_channels_apart == nullptr ||
                                        !operation.keeps_channels_apart(settings_of(values)));
  });

  nb::class_<Operand>(module, "Operand")
      .def_static("named", &Operand::named)
      .def_static("of_file", [](const std::filesystem::path& path) { return Operand::of_file(path); })
      .def("name", &Operand::name)
      .def("file", &Operand::file)
      .def(nb::init<DeviceImage>())
      .def(
          "__init__",
          [](Operand* self, const In& array, const ArrayLayout& layout) {
            new (self) Operand(Operand::of_array(array_of(array, layout)));
          },
          nb::keep_alive<1, 2>())
      .def_static("placeholder",
                  [](const ArrayLayout& layout) { return Operand::placeholder(layout.shape()); });
}

/// Chunks have the axes T, Z, Y, X and C.
ArrayLayout layout_of_chunk(const auto& chunk) {
  const std::vector<std::size_t> sizes(chunk.shape_ptr(), chunk.shape_ptr() + chunk.ndim());
  return ArrayLayout::contiguous(type_of(chunk.dtype()), sizes, "TZYXC");
}

/// The caller has made the chunk contiguous.
ConstView view_of_chunk(const In& chunk) {
  const std::optional<ConstView> view = view_of(array_of(chunk, layout_of_chunk(chunk)));
  if (!view) throw InvalidArgument("a chunk must have contiguous rows");
  return *view;
}

std::vector<ConstView> views_of_chunks(const std::vector<In>& chunks) {
  std::vector<ConstView> views;
  std::ranges::transform(chunks, std::back_inserter(views), view_of_chunk);
  return views;
}

std::vector<Box> boxes_of(const std::vector<Region>& regions) {
  std::vector<Box> boxes;
  std::ranges::transform(regions, std::back_inserter(boxes), box_of);
  return boxes;
}

/// A measurement travels between workers as bytes.
using Words = nb::bytes;

Words as_words(const Measurement& measurement) {
  return Words(measurement.data(), std::span(measurement).size_bytes());
}

Measurement measurement_in(const Words& words) {
  Measurement measurement(words.size() / sizeof(std::uint64_t));
  const std::span bytes = std::as_writable_bytes(std::span(measurement));
  std::copy_n(static_cast<const std::byte*>(words.data()), bytes.size(), bytes.begin());
  return measurement;
}

void bind_passes(nb::module_& module) {
  nb::class_<PlanPass>(module, "Pass")
      .def("inputs", &PlanPass::inputs)
      .def("output", &PlanPass::output)
      .def("output_layout",
           [](const PlanPass& self) { return ArrayLayout::contiguous(self.output_shape(), "TZYXC"); })
      .def("needs", [](const PlanPass& self, const Box& box) { return boxes_of(self.needs(region_of(box))); })
      .def("needs_whole_frames", &PlanPass::needs_whole_frames)
      .def("measures", &PlanPass::measures)
      .def("needs_to_measure", [](const PlanPass& self,
                                  const Box& box) { return boxes_of(self.needs_to_measure(region_of(box))); })
      .def("measure",
           [](const PlanPass& self, const Context& context, const std::vector<In>& parts, const Box& box,
              const Words& earlier) {
             Measurement found = measurement_in(earlier);
             {
               const WithoutLock unlocked;
               found = self.measure(context, views_of_chunks(parts), region_of(box), found);
             }
             return as_words(found);
           })
      .def("measuring_rounds", &PlanPass::measuring_rounds)
      .def("merge",
           [](const PlanPass& self, const Words& first, const Words& second) {
             return as_words(self.merge(measurement_in(first), measurement_in(second)));
           })
      .def("conclude",
           [](const PlanPass& self, const Words& merged, const Words& earlier) {
             return as_words(self.conclude(measurement_in(merged), measurement_in(earlier)));
           })
      .def("table_of",
           [](const PlanPass& self, const Words& measurement) {
             const std::optional<DataTable> table = self.table_of(measurement_in(measurement));
             return table ? std::optional(std::pair(table->name, dict_of(*table))) : std::nullopt;
           })
      .def("run", [](const PlanPass& self, const Context& context, const std::vector<In>& parts,
                     const Box& box, const std::map<std::size_t, Words>& given, const Out& out) {
        const std::vector<ConstView> views = views_of_chunks(parts);
        Measurements measurements;
        for (const auto& [key, words] : given) measurements[key] = measurement_in(words);
        run_interruptibly(nb::none(), true, nb::none(), [&](const RunOptions& options) {
          write_as_image(array_of(out, layout_of_chunk(out)), [&](View result) {
            self.run_into(context, views, region_of(box), measurements, result, options);
          });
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
      .def("apply", [](Pipeline& self, const std::string& operation,
                       const nb::dict& values) { self.apply(operation, settings_of(values)); })
      .def("backward", &Pipeline::backward)
      .def("with_images",
           [](const Pipeline& self, const std::vector<Operand>& images) { return self.with_images(images); })
      .def("recipe",
           [](const Pipeline& self) {
             const std::string text = to_string(self);
             return nb::bytes(text.data(), text.size());
           })
      .def("provenance",
           [](const Pipeline& self, const ArrayLayout& in, std::size_t type) {
             const Provenance found = self.plan(in.shape(), sample_types.at(type).type).provenance();
             return std::tuple(found.to_input, found.channels, found.keeps_levels);
           })
      .def("plan", [](const Pipeline& self, const ArrayLayout& in,
                      std::size_t type) { self.plan(in.shape(), sample_types.at(type).type); })
      .def("scale_of_result",
           [](const Pipeline& self, const ArrayLayout& in, std::size_t type, double scale, double offset) {
             ImageInfo info{"", in.shape(), {}, false};
             info.metadata.calibration.assign(info.shape.channels - (in.alpha ? 1 : 0), {scale, offset});
             const auto found =
                 info_of_result(self, info, {}, {.type = sample_types.at(type).type}).metadata.calibration;
             return found.empty() ? std::nullopt : std::optional(std::pair(found[0].scale, found[0].offset));
           })
      .def(
          "keeps_labels",
          [](const Pipeline& self, const ArrayLayout& in, std::size_t type) {
            ImageInfo info{"", in.shape(), {}, false};
            info.metadata.holds_labels = true;
            return info_of_result(self, info, {}, {.type = sample_types.at(type).type}).metadata.holds_labels;
          })
      .def("output_type",
           [](const Pipeline& self, std::size_t input) {
             return static_cast<std::size_t>(self.output_type(sample_types.at(input).type));
           })
      .def("output_layout",
           [](const Pipeline& self, const ArrayLayout& in, std::size_t type) {
             return in.for_result(self.output_shape(in.shape(), sample_types.at(type).type));
           })
      .def("explain",
           [](const Pipeline& self, const Context& context, const ArrayLayout& in, std::size_t type,
              bool is_on_device) {
             const std::string text =
                 to_string(self.explain(context, in.shape(), {.type = sample_types.at(type).type},
                                        is_on_device ? Route::device : Route::memory));
             return nb::bytes(text.data(), text.size());
           })
      .def("passes",
           [](const Pipeline& self, const ArrayLayout& in, std::size_t type, std::size_t overlap) {
             return self.plan(in.shape(), sample_types.at(type).type).passes(overlap);
           })
      .def(
          "run_host",
          [](const Pipeline& self, const Context& context, const In& in, const ArrayLayout& in_layout,
             const Out& out, const ArrayLayout& out_layout, nb::handle progress, nb::handle tables,
             bool warns) {
            run_interruptibly(progress, warns, tables, [&](const RunOptions& options) {
              self.run_array(context, array_of(in, in_layout), array_of(out, out_layout), options);
            });
          },
          any, any, any, any, any, any, any, any)
      .def(
          "run_device",
          [](const Pipeline& self, const Context& context, const DeviceImage& in, const DeviceImage& out,
             bool alpha, nb::handle progress, nb::handle tables) {
            run_interruptibly(progress, true, tables, [&](const RunOptions& options) {
              self.run_into(context, in.with_alpha(alpha), out, options);
            });
          },
          any, any, any, any, any, any);
}

}  // namespace clfilter::python
