#include <clfilter/error.hpp>

#include <algorithm>
#include <functional>
#include <utility>

#include "backends/cuda_api.hpp"
#include "backends/drivers.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

/// A device's primary context, which other CUDA code in the process shares. It is current only during our
/// calls.
class PrimaryContext final : Interface {
 public:
  PrimaryContext(const CudaDriver& driver, CUdevice device) : api(driver), device_(device) {
    api.check(api.cuDevicePrimaryCtxRetain(&context_, device), "opening the device");
  }
  ~PrimaryContext() override { api.cuDevicePrimaryCtxRelease(device_); }

  template <class Function, class... Arguments>
  CUresult attempt(Function CudaDriver::*function, Arguments... arguments) const {
    return attempt(api.*function, arguments...);
  }

  template <class... Parameters, class... Arguments>
  CUresult attempt(CUresult (*function)(Parameters...), Arguments... arguments) const {
    if (const CUresult pushed = api.cuCtxPushCurrent(context_); pushed != CUDA_SUCCESS) return pushed;
    const CUresult result = function(arguments...);
    CUcontext popped = nullptr;
    api.cuCtxPopCurrent(&popped);
    return result;
  }

  template <class... Arguments>
  void call(const char* what, Arguments... arguments) const {
    api.check(attempt(arguments...), what);
  }

  const CudaDriver api;

 private:
  CUdevice device_;
  CUcontext context_ = nullptr;
};

using SharedContext = std::shared_ptr<const PrimaryContext>;

/// Releases a handle with the driver's function `release`.
template <class Handle, auto release>
struct Owned final : Interface {
  explicit Owned(SharedContext owner) : context(std::move(owner)) {}
  ~Owned() override {
    if (handle != Handle{}) context->attempt(release, handle);
  }

  SharedContext context;
  Handle handle{};
};

struct CudaBuffer final : Buffer {
  CudaBuffer(const SharedContext& context, std::size_t bytes) : memory(context) {
    context->call("an allocation", &CudaDriver::cuMemAlloc, &memory.handle, bytes);
  }
  Owned<CUdeviceptr, &CudaDriver::cuMemFree> memory;
};

CUdeviceptr address_of(const Buffer& buffer) { return static_cast<const CudaBuffer&>(buffer).memory.handle; }

struct CudaProgram final : Program {
  CudaProgram(const SharedContext& context, std::string machine_code, const std::string& entry)
      : code(std::move(machine_code)), module(context) {
    context->call("loading a program", &CudaDriver::cuModuleLoadData, &module.handle, code.data());
    context->call("finding an entry point", &CudaDriver::cuModuleGetFunction, &function, module.handle,
                  entry.c_str());
    context->call("asking about a program", &CudaDriver::cuFuncGetAttribute, &group_limit,
                  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    std::size_t offset = 0;
    std::size_t size = 0;
    while (context->api.describe_parameter != nullptr &&
           context->attempt(&CudaDriver::describe_parameter, function, sizes.size(), &offset, &size) ==
               CUDA_SUCCESS) {
      sizes.push_back(size);
    }
  }

  /// CUDA itself takes whatever bytes it is given.
  void require_sizes(std::span<const Argument> arguments) const {
    const auto size_of_one = [](const Argument& each) {
      return each.value.empty() ? sizeof(CUdeviceptr) : each.value.size();
    };
    if (!sizes.empty() && !std::ranges::equal(arguments, sizes, {}, size_of_one))
      throw DeviceError("the arguments of a launch do not have the sizes of the program's parameters");
  }

  std::size_t max_group() const override { return group_limit; }
  std::string binary() const override { return code; }

  std::string code;
  Owned<CUmodule, &CudaDriver::cuModuleUnload> module;
  CUfunction function = nullptr;
  int group_limit = 0;
  std::vector<std::size_t> sizes;  ///< Of its parameters, where the driver tells them.
};

struct CudaEvent final : Event {
  explicit CudaEvent(const SharedContext& context) : event(context) {
    context->call("making an event", &CudaDriver::cuEventCreate, &event.handle, CU_EVENT_DISABLE_TIMING);
  }
  Owned<CUevent, &CudaDriver::cuEventDestroy> event;
};

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(const SharedContext& context)
      : context_(context), stream_(context), start_(context), stop_(context), pinned_(context) {
    context->call("making a stream", &CudaDriver::cuStreamCreate, &stream_.handle, CU_STREAM_NON_BLOCKING);
    for (auto* event : {&start_.handle, &stop_.handle}) {
      context->call("making an event", &CudaDriver::cuEventCreate, event, CU_EVENT_DEFAULT);
    }
  }

  void launch(Program& program, const GroupCounts& groups, std::size_t group_size,
              std::span<const Argument> arguments) override {
    static_cast<CudaProgram&>(program).require_sizes(arguments);
    std::vector<CUdeviceptr> addresses(arguments.size());
    std::vector<void*> pointers(arguments.size());
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const auto& [buffer, value] = arguments[k];
      if (buffer != nullptr) addresses[k] = address_of(*buffer);
      pointers[k] = value.empty() ? static_cast<void*>(&addresses[k]) : const_cast<std::byte*>(value.data());
    }
    begin_command();
    context_->call("a launch", &CudaDriver::cuLaunchKernel, static_cast<CudaProgram&>(program).function,
                   static_cast<unsigned>(groups[0]), static_cast<unsigned>(groups[1]),
                   static_cast<unsigned>(groups[2]), static_cast<unsigned>(group_size), 1U, 1U, 0U,
                   stream_.handle, pointers.data(), nullptr);
  }

  void copy(const Buffer& from, Buffer& to, std::size_t bytes) override {
    begin_command();
    context_->call("a copy", &CudaDriver::cuMemcpyDtoDAsync, address_of(to), address_of(from), bytes,
                   stream_.handle);
  }

  void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
    context_->call("an upload", &CudaDriver::cuMemcpyHtoDAsync, address_of(to) + offset, from.data(),
                   from.size(), stream_.handle);
    finish();
  }

  void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
    context_->call("a download", &CudaDriver::cuMemcpyDtoHAsync, to.data(), address_of(from) + offset,
                   to.size(), stream_.handle);
    finish();
  }

  std::byte* staging() override {
    if (pinned_.handle == nullptr) {
      context_->call("pinning memory", &CudaDriver::cuMemHostAlloc, &pinned_.handle, staging_bytes, 0U);
    }
    return static_cast<std::byte*>(pinned_.handle);
  }

  void publish(Buffer&, std::size_t) override { finish(); }
  void finish() override {
    context_->call("running a program", &CudaDriver::cuStreamSynchronize, stream_.handle);
  }

  std::unique_ptr<Event> mark() override {
    auto point = std::make_unique<CudaEvent>(context_);
    context_->call("recording an event", &CudaDriver::cuEventRecord, point->event.handle, stream_.handle);
    return point;
  }

  void follow(const Event& point) override {
    context_->call("ordering two streams", context_->api.wait_for_event(), stream_.handle,
                   static_cast<const CudaEvent&>(point).event.handle, 0U);
  }

  void start_timer() override { timer_ = Timer::armed; }

  double stop_timer() override {
    if (std::exchange(timer_, Timer::off) != Timer::running) return 0;
    context_->call("timing", &CudaDriver::cuEventRecord, stop_.handle, stream_.handle);
    finish();
    float milliseconds = 0;
    context_->call("timing", &CudaDriver::cuEventElapsedTime, &milliseconds, start_.handle, stop_.handle);
    return milliseconds * 1e-3;
  }

 private:
  enum class Timer { off, armed, running };

  void begin_command() {
    if (timer_ != Timer::armed) return;
    context_->call("timing", &CudaDriver::cuEventRecord, start_.handle, stream_.handle);
    timer_ = Timer::running;
  }

  SharedContext context_;
  Owned<CUstream, &CudaDriver::cuStreamDestroy> stream_;
  Owned<CUevent, &CudaDriver::cuEventDestroy> start_, stop_;
  Owned<void*, &CudaDriver::cuMemFreeHost> pinned_;
  Timer timer_ = Timer::off;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const CudaDriver& driver, CUdevice device, DeviceInfo info, std::string architecture)
      : context_(std::make_shared<PrimaryContext>(driver, device)),
        info_(std::move(info)),
        traits_(traits_of(info_, 0)),
        architecture_(std::move(architecture)) {}

  const DeviceInfo& info() const override { return info_; }
  const Traits& traits() const override { return traits_; }

  std::string compiler() const override {
    return cat("NVRTC ", nvrtc_.version(), "|", info_.driver, "|", info_.name, "|", architecture_, "|",
               Nvrtc::arithmetic_option);
  }

  std::unique_ptr<Program> build(const std::string& source, const std::string& entry) override {
    return load(nvrtc_.compile(source, architecture_), entry);
  }
  std::unique_ptr<Program> load(const std::string& binary, const std::string& entry) override {
    return std::make_unique<CudaProgram>(context_, binary, entry);
  }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return std::make_unique<CudaBuffer>(context_, bytes);
  }
  std::unique_ptr<Buffer> wrap(void*, std::size_t, bool) override {
    throw Unsupported("a CUDA device does not work in host memory");
  }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<CudaQueue>(context_); }

 private:
  Nvrtc nvrtc_;
  SharedContext context_;
  DeviceInfo info_;
  Traits traits_;
  std::string architecture_;
};

Candidate describe_cuda_device(const CudaDriver& api, int ordinal) {
  const auto check = [&](CUresult result) { api.check(result, "describing a device"); };
  CUdevice device = 0;
  check(api.cuDeviceGet(&device, ordinal));
  const auto ask = [&](CUdevice_attribute attribute) {
    int value = 0;
    check(api.cuDeviceGetAttribute(&value, attribute, device));
    return static_cast<std::uint64_t>(value);
  };
  std::array<char, 256> name{};
  check(api.cuDeviceGetName(name.data(), name.size(), device));
  std::size_t memory = 0;
  check(api.cuDeviceTotalMem(&memory, device));
  int driver = 0;
  check(api.cuDriverGetVersion(&driver));
  const auto major = ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const auto minor = ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

  DeviceInfo info{.id = cat("cuda:", ordinal),
                  .backend = "cuda",
                  .name = name.data(),
                  .vendor = "NVIDIA Corporation",
                  .platform = "CUDA",
                  .version = cat("compute capability ", major, ".", minor),
                  .driver = cat("CUDA ", cuda_version_text(driver)),
                  .kind = ask(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0 ? DeviceKind::integrated_gpu
                                                                   : DeviceKind::discrete_gpu,
                  .compute_units = ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                  .global_memory = memory,
                  .local_memory = ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                  .max_allocation = memory,
                  .max_work_group = ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                  .fp64 = true,
                  .details = {{"compute_capability", cat(major, ".", minor)},
                              {"registers_per_block", cat(ask(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK))},
                              {"warp_size", cat(ask(CU_DEVICE_ATTRIBUTE_WARP_SIZE))},
                              {"max_block", cat(ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), " x ",
                                                ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y), " x ",
                                                ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z))},
                              {"max_grid", cat(ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), " x ",
                                               ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y), " x ",
                                               ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z))}}};
  std::string architecture;
  try {
    architecture = Nvrtc().architecture_for(static_cast<int>(10 * major + minor));
  } catch (const DeviceError& error) {
    info.unusable = error.what();
  }
  return {info, [=] { return std::make_unique<CudaBackend>(api, device, info, architecture); }};
}

}  // namespace

bool has_cuda_backend() { return true; }

std::vector<Candidate> find_cuda_devices() {
  require_unforked();
  const CudaDriver api;
  int count = 0;
  api.check(api.cuDeviceGetCount(&count), "counting the devices");
  std::vector<Candidate> found;
  found.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) found.push_back(describe_cuda_device(api, ordinal));
  return found;
}

}  // namespace clfilter::detail
