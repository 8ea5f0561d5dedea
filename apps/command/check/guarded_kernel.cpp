#include "command/check/guarded_kernel.hpp"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <clfilter/opencl.hpp>

#include <chrono>
#include <cmath>
#include <numeric>

#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// The compiler is given this name, so that the user's never becomes code. Its log gets the user's back.
constexpr std::string_view name_for_compiler = "clfilter_users_source";

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<cl_int(Handle)>>;

void require_success(cl_int status, const char* what) {
  static const std::map<cl_int, const char*> names{
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"},
      {CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES, which a GPU also gives for an access far outside a buffer"},
      {CL_INVALID_COMMAND_QUEUE,
       "CL_INVALID_COMMAND_QUEUE, which NVIDIA gives for an access far outside a buffer"},
      {CL_INVALID_BUFFER_SIZE, "the buffer is larger than the device allows"},
      {CL_INVALID_IMAGE_SIZE, "the image is larger than the device allows"},
      {CL_INVALID_WORK_GROUP_SIZE, "the device cannot take this work-group for this kernel"},
      {CL_INVALID_WORK_ITEM_SIZE, "a side of the work-group is longer than the device allows"},
      {CL_INVALID_ARG_SIZE, "it has another size than the kernel declares"}};
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
    throw Unsupported("the device has no images of this type and channels");
  if (status != CL_SUCCESS)
    throw DeviceError(words(what, " failed with error ", status,
                            names.contains(status) ? words(": ", names.at(status)) : ""));
}

/// `create` takes the place for its status.
template <class Create, class Release>
auto make_owned(const char* what, Create&& create, Release release) {
  cl_int status = CL_SUCCESS;
  auto* handle = create(&status);
  require_success(status, what);
  return Owned<decltype(handle)>(handle, release);
}

/// These call one of OpenCL's queries with its first arguments. They give "" and 0 if that fails.
template <class Query, class... Subject>
std::string text_from(Query query, Subject... subject) {
  std::size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

template <class Value, class Query, class... Subject>
Value value_from(Query query, Subject... subject) {
  Value value{};
  query(subject..., sizeof value, &value, nullptr);
  return value;
}

std::string without_comments(std::string source) {
  for (std::size_t at = 0; (at = source.find('/', at)) != std::string::npos; ++at) {
    const char next = source[at + 1];
    if (next != '/' && next != '*') continue;
    const std::size_t end = next == '/' ? source.find('\n', at) : source.find("*/", at + 2);
    source.erase(at + 1, end == std::string::npos ? end : end - at + (next == '*' ? 1 : 0));
    source[at] = ' ';
  }
  return source;
}

/// An image of integers is read as it is stored only by some of OpenCL's functions, and as fractions by
/// others.
cl_image_format format_for(const KernelArgument& argument, const std::string& source) {
  const std::string call = argument.is_output() ? "write_image" : "read_image";
  const bool is_whole =
      source.find(call + "ui") != std::string::npos || source.find(call + "i") != std::string::npos;
  using enum SampleType;
  const std::map<SampleType, std::pair<cl_channel_type, cl_channel_type>> types{
      {u8, {CL_UNSIGNED_INT8, CL_UNORM_INT8}},       {i8, {CL_SIGNED_INT8, CL_SNORM_INT8}},
      {u16, {CL_UNSIGNED_INT16, CL_UNORM_INT16}},    {i16, {CL_SIGNED_INT16, CL_SNORM_INT16}},
      {u32, {CL_UNSIGNED_INT32, CL_UNSIGNED_INT32}}, {i32, {CL_SIGNED_INT32, CL_SIGNED_INT32}},
      {f16, {CL_HALF_FLOAT, CL_HALF_FLOAT}},         {f32, {CL_FLOAT, CL_FLOAT}}};
  const auto [whole, fractions] = types.at(argument.shape.type);
  const int channels = argument.shape.channels;
  const cl_channel_order order = channels == 1 ? CL_R : channels == 2 ? CL_RG : CL_RGBA;
  return {order, is_whole ? whole : fractions};
}

/// Several rows, so that a loop that is one row out stays within it. Every device can align a buffer to it.
std::size_t guard_bytes_for(const Shape& shape) {
  constexpr std::size_t unit = std::size_t{64} << 10;
  return std::clamp<std::size_t>(32 * shape.row_bytes() / unit, 1, 64) * unit;
}

}  // namespace

class GuardedKernel::Objects {
 public:
  Objects(const Context& context, const SourceJob& job)
      : job_(job),
        info_(context.device()),
        device_(opencl::device_of(context)),
        slots_(job.arguments.size()) {
    context_ = make_owned(
        "making a context",
        [&](cl_int* status) { return clCreateContext(nullptr, 1, &device_, nullptr, nullptr, status); },
        clReleaseContext);
    queue_ = make_owned(
        "making a queue",
        [&](cl_int* status) { return clCreateCommandQueue(context_.get(), device_, 0, status); },
        clReleaseCommandQueue);
    build();
    const std::string entry = chosen_entry();
    kernel_ = make_owned(
        "making the kernel",
        [&](cl_int* status) { return clCreateKernel(program_.get(), entry.c_str(), status); },
        clReleaseKernel);
    const auto count = value_from<cl_uint>(clGetKernelInfo, kernel_.get(), CL_KERNEL_NUM_ARGS);
    require_suitable(job, entry, count, declared_parameters(count));
    require_room_for_group();
    for (cl_uint k = 0; k < count; ++k) set_argument(k);
  }

  std::vector<Aftermath> run(const Filling& filling) {
    std::vector<Aftermath> all(slots_.size());
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      if (!slots_[k].memory) continue;
      const KernelArgument& argument = job_.arguments[k];
      std::vector<std::byte>& bytes = all[k].bytes;
      bytes.assign(argument.shape.bytes() + 2 * slots_[k].guard, filling.guards);
      std::fill_n(bytes.data() + slots_[k].guard, argument.shape.bytes(), filling.outputs);
      std::ranges::copy(argument.bytes, bytes.data() + slots_[k].guard);
      transfer(k, bytes, true);
    }
    const auto launch = [&](cl_event* event) {
      return clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), static_cast<cl_uint>(job_.global.size()),
                                    nullptr, job_.global.data(),
                                    job_.local.empty() ? nullptr : job_.local.data(), 0, nullptr, event);
    };
    fastest = std::min(fastest, timed("the launch", launch));
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      if (!slots_[k].memory) continue;
      transfer(k, all[k].bytes, false);
      take_guards_off(all[k], static_cast<std::ptrdiff_t>(slots_[k].guard), filling.guards);
    }
    return all;
  }

  double time_copy() {
    std::size_t bytes = 0;
    for (const KernelArgument& argument : job_.arguments)
      bytes += argument.shape.bytes() * (argument.kind == KernelArgument::Kind::inout ? 2 : 1);
    bytes = std::clamp<std::size_t>(bytes / 2, 1, info_.max_allocation);
    const Owned<cl_mem> from = make_buffer(bytes);
    const Owned<cl_mem> to = make_buffer(bytes);
    const auto copy = [&](cl_event* event) {
      return clEnqueueCopyBuffer(queue_.get(), from.get(), to.get(), 0, 0, bytes, 0, nullptr, event);
    };
    return std::min({timed("a copy", copy), timed("a copy", copy), timed("a copy", copy)});
  }

  double fastest = INFINITY;

 private:
  struct Slot {
    Owned<cl_mem> memory;  ///< An image, or a buffer with its guards.
    Owned<cl_mem> inner;   ///< The part of that buffer that the kernel is given.
    Owned<cl_sampler> sampler;
    std::size_t guard = 0;
  };

  void build() {
    const std::string text = words("#line 1 \"", name_for_compiler, "\"\n", job_.source, "\n");
    const char* start = text.c_str();
    program_ = make_owned(
        "making the program",
        [&](cl_int* status) { return clCreateProgramWithSource(context_.get(), 1, &start, nullptr, status); },
        clReleaseProgram);
    const std::string options = "-cl-kernel-arg-info -I . " + job_.options;
    const cl_int status = clBuildProgram(program_.get(), 1, &device_, options.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) return;
    std::string log = text_from(clGetProgramBuildInfo, program_.get(), device_, CL_PROGRAM_BUILD_LOG);
    for (std::size_t at = 0; (at = log.find(name_for_compiler, at)) != std::string::npos;
         at += job_.file.size())
      log.replace(at, name_for_compiler.size(), job_.file);
    // NVIDIA's compiler passes over #line, and counts it as a line.
    for (std::size_t at = 0; (at = log.find("<kernel>:", at)) != std::string::npos; at += job_.file.size()) {
      std::size_t line = 0;
      const char* end = std::from_chars(&log[at] + 9, log.data() + log.size(), line).ptr;
      log.replace(at, end - &log[at], words(job_.file, ":", std::max<std::size_t>(line, 2) - 1));
    }
    log.erase(log.find_last_not_of(" \n") + 1);
    if (!info_.fp64 &&
        (log.find("cl_khr_fp64") != std::string::npos || log.find("'double'") != std::string::npos))
      throw Unsupported("the device has no f64");
    throw DeviceError(
        words(status == CL_INVALID_BUILD_OPTIONS ? "the compiler refuses the --options" : "it does not build",
              log.empty() ? "" : ":\n", log));
  }

  std::string chosen_entry() const {
    std::vector<std::string> names;
    std::istringstream all(text_from(clGetProgramInfo, program_.get(), CL_PROGRAM_KERNEL_NAMES));
    for (std::string name; std::getline(all, name, ';');) names.push_back(name);
    if (job_.entry.empty() && names.size() == 1) return names[0];
    if (std::ranges::count(names, job_.entry) != 0) return job_.entry;
    throw UsageError(names.empty() ? words(job_.file, " has no __kernel")
                                   : words("--entry must name a kernel of ", job_.file, ": ", listed(names)));
  }

  std::vector<Declared> declared_parameters(cl_uint count) const {
    using enum Declared::Space;
    std::vector<Declared> all;
    for (cl_uint k = 0; k < count; ++k) {
      const std::string type = text_from(clGetKernelArgInfo, kernel_.get(), k, CL_KERNEL_ARG_TYPE_NAME);
      if (type.empty()) return {};
      const auto address =
          value_from<cl_uint>(clGetKernelArgInfo, kernel_.get(), k, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
      const auto access =
          value_from<cl_uint>(clGetKernelArgInfo, kernel_.get(), k, CL_KERNEL_ARG_ACCESS_QUALIFIER);
      const auto qualifiers =
          value_from<cl_bitfield>(clGetKernelArgInfo, kernel_.get(), k, CL_KERNEL_ARG_TYPE_QUALIFIER);
      const Declared::Space space = address == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? global
                                    : address == CL_KERNEL_ARG_ADDRESS_CONSTANT ? constant
                                    : address == CL_KERNEL_ARG_ADDRESS_LOCAL    ? local
                                                                                : value;
      const bool is_read_only = space == constant || access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                                (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
      all.push_back(
          {space, type, text_from(clGetKernelArgInfo, kernel_.get(), k, CL_KERNEL_ARG_NAME), is_read_only});
    }
    return all;
  }

  /// Before any argument is set, so that the kernel's own local memory is told apart from theirs.
  void require_room_for_group() const {
    const double items =
        std::accumulate(job_.local.begin(), job_.local.end(), 1.0,
                        [](double all, std::size_t side) { return all * static_cast<double>(side); });
    // Drivers take larger groups than they report for a kernel, so within this limit the launch decides.
    const auto most = value_from<std::size_t>(clGetDeviceInfo, device_, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    if (items > static_cast<double>(most))
      throw DeviceError(
          words("the work-group has ", fixed(items, 0), " work-items, and the device takes at most ", most));
    auto bytes = static_cast<double>(
        value_from<cl_ulong>(clGetKernelWorkGroupInfo, kernel_.get(), device_, CL_KERNEL_LOCAL_MEM_SIZE));
    for (const KernelArgument& argument : job_.arguments) bytes += static_cast<double>(argument.local_bytes);
    if (bytes > static_cast<double>(info_.local_memory))
      throw DeviceError(words("the work-group needs ", fixed(bytes, 0),
                              " bytes of local memory, and the device has ", info_.local_memory));
  }

  Owned<cl_mem> make_buffer(std::size_t bytes) const {
    return make_owned(
        "making a buffer",
        [&](cl_int* status) {
          return clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, status);
        },
        clReleaseMemObject);
  }

  Owned<cl_mem> make_image(const KernelArgument& argument) const {
    if (value_from<cl_bool>(clGetDeviceInfo, device_, CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE)
      throw Unsupported("the device has no images");
    const cl_image_format format = format_for(argument, without_comments(job_.source));
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = argument.shape.width;
    description.image_height = argument.shape.height;
    const cl_mem_flags access = argument.is_output() ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
    return make_owned(
        "making an image",
        [&](cl_int* status) {
          return clCreateImage(context_.get(), access, &format, &description, nullptr, status);
        },
        clReleaseMemObject);
  }

  void set_argument(cl_uint k) {
    const KernelArgument& argument = job_.arguments[k];
    Slot& slot = slots_[k];
    const auto set = [&](std::size_t size, const void* value) {
      require_success(clSetKernelArg(kernel_.get(), k, size, value),
                      words("setting argument ", k + 1).c_str());
    };
    if (argument.kind == KernelArgument::Kind::local) return set(argument.local_bytes, nullptr);
    if (argument.kind == KernelArgument::Kind::number)
      return set(argument.bytes.size(), argument.bytes.data());
    const void* handle = nullptr;
    if (argument.is_image()) {
      slot.memory = make_image(argument);
      handle = slot.memory.get();
    } else if (argument.is_buffer()) {
      slot.guard = guard_bytes_for(argument.shape);
      slot.memory = make_buffer(argument.shape.bytes() + 2 * slot.guard);
      const cl_buffer_region region{slot.guard, argument.shape.bytes()};
      slot.inner = make_owned(
          "making a buffer",
          [&](cl_int* status) {
            return clCreateSubBuffer(slot.memory.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, status);
          },
          clReleaseMemObject);
      handle = slot.inner.get();
    } else {
      const cl_filter_mode filter = argument.is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
      slot.sampler = make_owned(
          "making a sampler",
          [&](cl_int* status) {
            return clCreateSampler(context_.get(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, filter, status);
          },
          clReleaseSampler);
      handle = slot.sampler.get();
    }
    set(sizeof handle, &handle);
  }

  void transfer(std::size_t k, std::vector<std::byte>& bytes, bool to_device) const {
    cl_mem memory = slots_[k].memory.get();
    cl_command_queue queue = queue_.get();
    const Shape& shape = job_.arguments[k].shape;
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> size{shape.width, shape.height, 1};
    const auto as_image = [&](auto call) {
      return call(queue, memory, CL_TRUE, origin.data(), size.data(), 0, 0, bytes.data(), 0, nullptr,
                  nullptr);
    };
    const auto as_buffer = [&](auto call) {
      return call(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
    };
    const bool is_image = job_.arguments[k].is_image();
    if (to_device)
      return require_success(is_image ? as_image(clEnqueueWriteImage) : as_buffer(clEnqueueWriteBuffer),
                             "an upload");
    require_success(is_image ? as_image(clEnqueueReadImage) : as_buffer(clEnqueueReadBuffer), "a download");
  }

  /// The milliseconds of a command, from its start on the host to its end.
  double timed(const char* what, const std::function<cl_int(cl_event*)>& enqueue) const {
    require_success(clFinish(queue_.get()), what);
    const auto start = std::chrono::steady_clock::now();
    cl_event event = nullptr;
    require_success(enqueue(&event), what);
    const Owned<cl_event> owned(event, clReleaseEvent);
    const cl_int finished = clFinish(queue_.get());
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    require_success(std::min(value_from<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), 0),
                    what);
    require_success(finished, what);
    return taken.count();
  }

  static void take_guards_off(Aftermath& left, std::ptrdiff_t guard, std::byte filling) {
    std::vector<std::byte>& bytes = left.bytes;
    for (const std::ptrdiff_t start : {std::ptrdiff_t{0}, std::ssize(bytes) - guard}) {
      for (std::ptrdiff_t k = start; k < start + guard; ++k) {
        if (bytes[k] != filling)
          left.stray_writes = std::pair(left.stray_writes ? left.stray_writes->first : k - guard, k - guard);
      }
    }
    bytes = {bytes.begin() + guard, bytes.end() - guard};
  }

  const SourceJob& job_;
  DeviceInfo info_;
  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_;
  std::vector<Slot> slots_;
  Owned<cl_kernel> kernel_;
};

GuardedKernel::GuardedKernel(const Context& context, const SourceJob& job)
    : objects_(std::make_unique<Objects>(context, job)) {}
GuardedKernel::~GuardedKernel() = default;

std::vector<Aftermath> GuardedKernel::run(const Filling& filling) { return objects_->run(filling); }
double GuardedKernel::milliseconds() const { return objects_->fastest; }
double GuardedKernel::milliseconds_of_a_copy() { return objects_->time_copy(); }

}  // namespace clfilter::apps
