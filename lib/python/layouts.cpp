// ArrayLayout. Python numbers a type by its place in sample_types.

#include "bindings.hpp"

namespace clfilter::python {
namespace {

/// The sizes, the names, the type, alpha, and whether channels count as frames.
using LayoutState = std::tuple<std::vector<std::size_t>, std::string, std::size_t, bool, bool>;

template <class Values, class Value>
Values each_of(const ArrayLayout& layout, Value ArrayLayout::Axis::*member) {
  Values values;
  for (const ArrayLayout::Axis& axis : layout.axes) values.push_back(axis.*member);
  return values;
}

std::vector<std::size_t> sizes_of(const ArrayLayout& layout) {
  return each_of<std::vector<std::size_t>>(layout, &ArrayLayout::Axis::size);
}
std::string names_of(const ArrayLayout& layout) {
  return each_of<std::string>(layout, &ArrayLayout::Axis::name);
}
std::size_t type_number_of(const ArrayLayout& layout) { return static_cast<std::size_t>(layout.type); }

void make_layout(ArrayLayout* self, const LayoutState& state) {
  const auto& [sizes, names, type, alpha, channels_as_frames] = state;
  new (self) ArrayLayout(ArrayLayout::contiguous(sample_types.at(type).type, sizes, names));
  self->alpha = alpha;
  self->channels_as_frames = channels_as_frames;
}

template <class NumPyArray>
ArrayLayout with_strides_of(const NumPyArray& array, ArrayLayout layout) {
  // NumPy has no bf16, and hands over its bits.
  const SampleType held = layout.type == SampleType::bf16 ? SampleType::u16 : layout.type;
  bool agrees = array.ndim() == layout.axes.size() && type_of(array.dtype()) == held;
  for (std::size_t k = 0; agrees && k < array.ndim(); ++k) {
    agrees = array.shape(k) == layout.axes[k].size;
    layout.axes[k].stride = array.stride(k) * static_cast<std::ptrdiff_t>(array.itemsize());
  }
  if (!agrees) throw InvalidArgument("the array has another shape or type than its layout");
  return layout;
}

}  // namespace

ArrayLayout with_strides(ArrayLayout layout, const std::vector<std::ptrdiff_t>& strides) {
  for (std::size_t k = 0; k < strides.size(); ++k) layout.axes.at(k).stride = strides[k];
  return layout;
}

ConstArray array_of(const In& array, const ArrayLayout& layout) {
  return {array.data(), with_strides_of(array, layout)};
}
Array array_of(const Out& array, const ArrayLayout& layout) {
  return {array.data(), with_strides_of(array, layout)};
}

void bind_layouts(nb::module_& module) {
  nb::class_<ArrayLayout>(module, "Layout")
      .def("__init__", make_layout)
      .def("__setstate__", make_layout)
      .def("__getstate__",
           [](const ArrayLayout& self) {
             return LayoutState{sizes_of(self), names_of(self), type_number_of(self), self.alpha,
                                self.channels_as_frames};
           })
      .def_prop_ro("shape", [](const ArrayLayout& self) { return nb::tuple(nb::cast(sizes_of(self))); })
      .def_prop_ro("strides",
                   [](const ArrayLayout& self) {
                     return each_of<std::vector<std::ptrdiff_t>>(self, &ArrayLayout::Axis::stride);
                   })
      .def_prop_ro("axes", names_of)
      .def_prop_ro("type", type_number_of)
      .def_ro("alpha", &ArrayLayout::alpha)
      .def_ro("channels_as_frames", &ArrayLayout::channels_as_frames)
      .def("image_order", &ArrayLayout::image_order)
      .def("as_image",
           [](const ArrayLayout& self) { return ArrayLayout::contiguous(self.shape(), "TZYXC"); });
}

}  // namespace clfilter::python
