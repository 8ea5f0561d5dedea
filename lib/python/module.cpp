// The module itself, with its types, errors and warnings.

#include <chrono>
#include <thread>

#include "bindings.hpp"

namespace clfilter::python {
namespace {

/// NumPy's and other libraries' booleans are not `False`, but have it as their item(). None and 0 are not
/// either.
bool is_false(const nb::object& answer) {
  const bool is_scalar =
      nb::hasattr(answer, "item") && nb::getattr(answer, "ndim", nb::int_(1)).equal(nb::int_(0));
  return (is_scalar ? answer.attr("item")() : answer).is(nb::bool_(false));
}

std::string in_python(const Message& message) {
  return message.spelled([](const Mention& mention) {
    const std::string keyword = mention.parameter == "lambda" || mention.parameter == "with"
                                    ? mention.parameter + "_"
                                    : mention.parameter;
    const bool is_number = mention.value.find_first_of("-0123456789") == 0;
    return mention.value.empty() ? keyword
           : is_number           ? keyword + "=" + mention.value
                                 : keyword + "=\"" + mention.value + "\"";
  });
}

/// Makes a class of exceptions. The latest translator is asked first, so a base must come before what derives
/// from it.
template <class Exception>
nb::object bind_error(nb::module_& module, const char* name, const nb::tuple& bases) {
  const std::string full_name = std::string("clfilter._core.") + name;
  nb::object type = nb::steal(PyErr_NewException(full_name.c_str(), bases.ptr(), nullptr));
  module.attr(name) = type;
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Exception& error) {
      PyErr_SetString(static_cast<PyObject*>(python_type), in_python(error.message()).c_str());
    }
  };
  nb::register_exception_translator(translate, type.ptr());
  return type;
}

void bind_errors(nb::module_& module) {
  const auto error = bind_error<Error>(module, "Error", nb::make_tuple(nb::handle(PyExc_Exception)));
  bind_error<InvalidArgument>(module, "InvalidArgument", nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  bind_error<FileError>(module, "FileError", nb::make_tuple(error, nb::handle(PyExc_OSError)));
  const auto device =
      bind_error<DeviceError>(module, "DeviceError", nb::make_tuple(error, nb::handle(PyExc_RuntimeError)));
  bind_error<Unsupported>(module, "Unsupported", nb::make_tuple(device));
  bind_error<OutOfMemory>(module, "OutOfMemory", nb::make_tuple(device, nb::handle(PyExc_MemoryError)));
  bind_error<Cancelled>(module, "Cancelled", nb::make_tuple(error));
}

std::vector<std::pair<std::string, std::string>> names_and_codes() {
  std::vector<std::pair<std::string, std::string>> all;
  all.reserve(sample_types.size());
  for (const SampleTraits& each : sample_types) all.emplace_back(each.name, each.numpy_code);
  return all;
}

/// Python before 3.14 ends a daemon thread that asks for the lock while the interpreter shuts down, by
/// unwinding its stack. That aborts the process when it comes to a destructor. So the thread stops here
/// instead.
[[gnu::noinline]] void retake_lock(PyThreadState* thread) {
  const auto sleep_for_good = [](void*) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  };
  std::unique_ptr<void, decltype(sleep_for_good)> if_unwound(thread, sleep_for_good);
  PyEval_RestoreThread(thread);
  static_cast<void>(if_unwound.release());
}

}  // namespace

WithoutLock::~WithoutLock() { retake_lock(thread_); }

nb::dlpack::dtype dtype_of(SampleType type) {
  constexpr std::string_view numpy_kinds = "iuf-V-b";  // At the places of DLPack's codes.
  const SampleTraits& traits = sample_traits(type);
  return {static_cast<std::uint8_t>(numpy_kinds.find(traits.numpy_code[0])),
          static_cast<std::uint8_t>(8 * traits.size), 1};
}

SampleType type_of(nb::dlpack::dtype dtype) {
  for (const SampleTraits& each : sample_types) {
    if (dtype_of(each.type) == dtype) return each.type;
  }
  throw nb::type_error(
      "the array's dtype is no sample type; convert it to float32, or to integers of up to 32 bits");
}

void run_interruptibly(nb::handle progress, bool warns, nb::handle tables,
                       const std::function<void(const RunOptions&)>& run) {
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
  std::vector<DataTable> results;
  {
    const WithoutLock unlocked;
    run({.progress = poll, .warn = warns ? warn : nullptr, .tables = tables.is_none() ? nullptr : &results});
  }
  for (const DataTable& table : results) tables[table.name.c_str()] = dict_of(table);
}

nb::dict dict_of(const DataTable& table) {
  nb::dict columns;
  for (const auto& [name, is_whole, values] : table.columns) {
    const nb::ndarray<nb::numpy, const double> borrowed(values.data(), {values.size()});
    columns[name.c_str()] =
        nb::cast(borrowed, nb::rv_policy::reference).attr("astype")(is_whole ? "int64" : "float64");
  }
  return columns;
}

void warn(const Message& message) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_WarnEx(PyExc_RuntimeWarning, in_python(message).c_str(), 3) != 0) throw nb::python_error();
}

}  // namespace clfilter::python

NB_MODULE(_core, module) {
  using namespace clfilter::python;
  // Contexts that are cached, or held by a daemon thread, outlive the module on purpose.
  nb::set_leak_warnings(false);
  module.def("version", clfilter::version).def("sample_types", names_and_codes);
  module.def("axes_for", [](const std::vector<std::size_t>& sizes, const std::string& given) {
    return clfilter::axes_for(sizes, given);
  });
  bind_errors(module);
  bind_layouts(module);
  bind_devices(module);
  bind_pipelines(module);
  bind_files(module);
  bind_cuda(module);
}
