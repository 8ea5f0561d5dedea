// clfilter._core. The package around it is the public face, and only converts arguments.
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

using In = nb::ndarray<nb::ro, nb::device::cpu>;
using Out = nb::ndarray<nb::device::cpu>;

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

SampleType type_of(nb::dlpack::dtype dtype);
nb::dlpack::dtype dtype_of(SampleType type);

/// Python keeps contiguous layouts, and an array brings its own strides. Those are in bytes.
ArrayLayout with_strides(ArrayLayout layout, const std::vector<std::ptrdiff_t>& strides);
ConstArray array_of(const In& array, const ArrayLayout& layout);
Array array_of(const Out& array, const ArrayLayout& layout);

/// As a dict with an array for each column.
nb::dict dict_of(const DataTable& table);

/// As a RuntimeWarning. Any thread may call it.
void warn(const Message& message);

/// Calls `run` without the interpreter's lock, and takes that now and then, to let Ctrl-C and the caller's
/// function have their say. The run's tables go into `tables`, unless that is None.
void run_interruptibly(nb::handle progress, bool warns, nb::handle tables,
                       const std::function<void(const RunOptions&)>& run);

void bind_layouts(nb::module_& module);
void bind_files(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_cuda(nb::module_& module);
void bind_pipelines(nb::module_& module);

}  // namespace clfilter::python
