// What the files of the CUDA backend share: the driver's handles, each with an owner.
#pragma once

#include <clfilter/error.hpp>

#include <algorithm>
#include <optional>

#include "backends/backend.hpp"
#include "backends/cuda_capture.hpp"

namespace clfilter::detail {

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
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (serves_capture) api.cuThreadExchangeStreamCaptureMode(&mode);
    const CUresult result = function(arguments...);
    if (serves_capture) api.cuThreadExchangeStreamCaptureMode(&mode);
    CUcontext popped = nullptr;
    api.cuCtxPopCurrent(&popped);
    return result;
  }

  template <class... Arguments>
  void call(const char* what, Arguments... arguments) const {
    api.check(attempt(arguments...), what);
  }

  const CudaDriver api;
  /// CUDA forbids allocations during a capture, unless the thread says that it knows they will not be
  /// replayed.
  bool serves_capture = false;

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
  CudaBuffer(const SharedContext& context, std::size_t bytes) : owned(context) {
    context->call("an allocation", &CudaDriver::cuMemAlloc, &owned.handle, bytes);
    address = used_from = owned.handle;
    used_to = address + bytes;
  }

  /// The caller's memory. Programs take a buffer's address to be aligned, so it may lie before `first`.
  CudaBuffer(const SharedContext& context, CUdeviceptr first, std::size_t bytes)
      : owned(context),
        address(first / allocation_unit * allocation_unit),
        used_from(first),
        used_to(first + bytes) {}

  bool may_overlap(const Buffer& other) const override {
    const auto& second = static_cast<const CudaBuffer&>(other);
    return used_from < second.used_to && second.used_from < used_to;
  }

  Owned<CUdeviceptr, &CudaDriver::cuMemFree> owned;
  CUdeviceptr address = 0;
  CUdeviceptr used_from = 0;
  CUdeviceptr used_to = 0;
};

inline CUdeviceptr address_of(const Buffer& buffer) { return static_cast<const CudaBuffer&>(buffer).address; }

struct CudaProgram final : Program {
  using Module = Owned<CUmodule, &CudaDriver::cuModuleUnload>;

  CudaProgram(const SharedContext& context, std::string machine_code, const std::string& entry)
      : code(std::move(machine_code)), module(std::make_shared<Module>(context)) {
    context->call("loading a program", &CudaDriver::cuModuleLoadData, &module->handle, code.data());
    context->call("finding an entry point", &CudaDriver::cuModuleGetFunction, &function, module->handle,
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

  /// A launch that nobody waits for may still need it. A graph keeps the module by itself.
  ~CudaProgram() override {
    if (!module->context->serves_capture) module->context->attempt(&CudaDriver::cuCtxSynchronize);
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
  std::shared_ptr<Module> module;
  CUfunction function = nullptr;
  int group_limit = 0;
  std::vector<std::size_t> sizes;  ///< Of its parameters, where the driver tells them.
};

/// The point that a stream has come to on the host.
struct CudaEvent final : Event {
  using Handle = Owned<CUevent, &CudaDriver::cuEventDestroy>;

  CudaEvent(const SharedContext& context, CUstream stream) : event(std::make_shared<Handle>(context)) {
    context->call("making an event", &CudaDriver::cuEventCreate, &event->handle, CU_EVENT_DISABLE_TIMING);
    context->call("recording an event", &CudaDriver::cuEventRecord, event->handle, stream);
  }

  bool is_reached() const override {
    return event->context->attempt(&CudaDriver::cuEventQuery, event->handle) != CUDA_ERROR_NOT_READY;
  }

  /// Holds the stream's later commands back until this point is reached.
  void hold_back(CUstream stream) const {
    event->context->call("ordering two streams", &CudaDriver::cuStreamWaitEvent, stream, event->handle, 0U);
  }

  std::shared_ptr<Handle> event;
};

/// On the caller's stream, or without one on a stream of its own. `capture` is null unless a graph captures
/// the caller's.
std::unique_ptr<Queue> make_cuda_queue(const SharedContext& context, std::optional<CUstream> lent,
                                       CudaCapture* capture);

}  // namespace clfilter::detail
