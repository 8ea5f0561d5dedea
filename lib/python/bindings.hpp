// clfilter._core, which takes arrays of H x W x C with contiguous rows. The package around it is the public
// face.
#pragma once

#include <clfilter/clfilter.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace clfilter::python {

namespace nb = nanobind;

using In = nb::ndarray<nb::ro, nb::ndim<3>, nb::device::cpu>;
using Out = nb::ndarray<nb::ndim<3>, nb::device::cpu>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// Height, width, channels, and the type's place in sample_types.
using Sizes = std::tuple<std::size_t, std::size_t, int, std::size_t>;

inline Shape shape_of(const Sizes& sizes, bool alpha = false) {
  return {std::get<1>(sizes), std::get<0>(sizes), std::get<2>(sizes),
          sample_types.at(std::get<3>(sizes)).type, alpha};
}
inline Sizes sizes_of(const Shape& shape) {
  return {shape.height, shape.width, shape.channels, static_cast<std::size_t>(shape.type)};
}

SampleType type_of(nb::dlpack::dtype dtype);

template <class Result, class Array>
Result view_of(const Array& array, bool alpha = false) {
  const Shape shape{array.shape(1), array.shape(0), static_cast<int>(array.shape(2)), type_of(array.dtype()),
                    alpha};
  return {
      array.data(), shape,
      static_cast<std::ptrdiff_t>(shape.height > 1 ? array.stride(0) * array.itemsize() : shape.row_bytes())};
}

/// As a RuntimeWarning. Any thread may call it.
void warn(const Message& message);

void bind_devices(nb::module_& module);
void bind_pipelines(nb::module_& module);

}  // namespace clfilter::python
