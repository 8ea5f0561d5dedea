// clfilter._core, which takes arrays of T x Z x Y x X x C with contiguous rows. The package around it is the
// public face.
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

using In = nb::ndarray<nb::ro, nb::ndim<5>, nb::device::cpu>;
using Out = nb::ndarray<nb::ndim<5>, nb::device::cpu>;

/// Lets go of the interpreter's lock while it lives.
class WithoutLock {
 public:
  WithoutLock() = default;
  WithoutLock(const WithoutLock&) = delete;
  WithoutLock& operator=(const WithoutLock&) = delete;
  ~WithoutLock();

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};
using Unlocked = nb::call_guard<WithoutLock>;

/// The sizes along T, Z, Y, X and C, the type's place in sample_types, and which of Z and Y it has.
using HasZy = std::pair<bool, bool>;
using Sizes = std::tuple<std::size_t, std::size_t, std::size_t, std::size_t, int, std::size_t, HasZy>;

inline Shape shape_of(const Sizes& sizes, bool alpha = false) {
  const auto [frames, depth, height, width, channels, type, has] = sizes;
  return {width, height, channels, sample_types.at(type).type, alpha, depth, frames, has.first, has.second};
}

inline Sizes sizes_of(const Shape& shape) {
  return {shape.frames,
          shape.depth,
          shape.height,
          shape.width,
          shape.channels,
          static_cast<std::size_t>(shape.type),
          {shape.is_volume(), shape.has_y}};
}

SampleType type_of(nb::dlpack::dtype dtype);
nb::dlpack::dtype dtype_of(SampleType type);

template <class Result, class Array>
Result view_of(const Array& array, bool alpha = false, HasZy has = {false, true}) {
  const Shape shape{array.shape(3),         array.shape(2), static_cast<int>(array.shape(4)),
                    type_of(array.dtype()), alpha,          array.shape(1),
                    array.shape(0),         has.first,      has.second};
  const auto stride = [&](int axis) {
    return array.shape(axis) > 1 ? array.stride(axis) * static_cast<std::ptrdiff_t>(array.itemsize()) : 0;
  };
  return {array.data(), shape, Strides{stride(2), stride(1), stride(0)}};
}

/// As a RuntimeWarning. Any thread may call it.
void warn(const Message& message);

/// Calls `run` without the interpreter's lock, and takes that now and then, to let Ctrl-C and the caller's
/// function have their say.
void run_interruptibly(nb::handle progress, bool warns, const std::function<void(const RunOptions&)>& run);

void bind_files(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_cuda(nb::module_& module);
void bind_pipelines(nb::module_& module);

}  // namespace clfilter::python
