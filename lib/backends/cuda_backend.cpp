#include <clfilter/error.hpp>

#include <utility>

#include "backends/cuda.hpp"
#include "backends/cuda_objects.hpp"
#include "backends/drivers.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

const CudaDriver& shared_driver() {
  static const CudaDriver& api = *new CudaDriver();  // Threads may still ask while the process exits.
  return api;
}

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
    auto program = std::make_unique<CudaProgram>(context_, binary, entry);
    if (capture_) capture_->keep(program->module);
    return program;
  }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    require_ready();
    if (!capture_) return std::make_unique<CudaBuffer>(context_, bytes);
    const auto kept = std::make_shared<CudaBuffer>(context_, bytes);
    capture_->keep(kept);
    return std::make_unique<CudaBuffer>(context_, kept->address, bytes);
  }
  std::unique_ptr<Buffer> wrap(void*, std::size_t, bool) override {
    throw Unsupported("a CUDA device does not work in host memory");
  }
  std::unique_ptr<Queue> make_queue() override { return make_cuda_queue(context_, lent_, capture_.get()); }
  void require_ready() const override {
    // A graph would otherwise go on using scratch memory and tables that other work has been given since.
    if (lent_ && capture_of(*lent_) != (capture_ ? capture_->number() : 0))
      throw Unsupported(
          "a context works either outside CUDA graphs, or in the one capture during which it has borrowed "
          "its stream; borrow the stream again");
    if (!capture_) CudaCapture::free_retired();
  }

  std::uint64_t capture_of(CUstream stream) const { return capture_number(context_->api, stream); }
  SharedContext context() const { return context_; }
  void borrow(CUstream stream) {
    if (capture_of(stream) != 0) capture_ = std::make_unique<CudaCapture>(context_->api, stream);
    context_->serves_capture = capture_ != nullptr;
    lent_ = stream;
    traits_.has_one_stream = true;
  }

 private:
  Nvrtc nvrtc_;
  std::shared_ptr<PrimaryContext> context_;
  DeviceInfo info_;
  Traits traits_;
  std::string architecture_;
  std::optional<CUstream> lent_;
  std::unique_ptr<CudaCapture> capture_;
};

CudaBackend& as_cuda(Backend& backend) {
  if (auto* cuda = dynamic_cast<CudaBackend*>(&backend)) return *cuda;
  throw InvalidArgument(cat(backend.info().id, " is not a CUDA device; take cuda:0, or another of those"));
}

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

void lend_cuda_stream(Backend& backend, CUstream stream) { as_cuda(backend).borrow(stream); }

std::uint64_t cuda_capture_of(CUstream stream) { return capture_number(shared_driver(), stream); }

int cuda_device_holding(std::uintptr_t address) {
  int ordinal = -1;
  if (shared_driver().cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) !=
          CUDA_SUCCESS ||
      ordinal < 0)
    throw InvalidArgument("the memory is not on a CUDA device");
  return ordinal;
}

std::unique_ptr<Buffer> adopt_cuda_memory(Backend& backend, std::uintptr_t address, std::size_t bytes) {
  const SharedContext context = as_cuda(backend).context();
  if (const std::string holder = cat("cuda:", cuda_device_holding(address)); holder != backend.info().id)
    throw InvalidArgument(
        cat("the memory is on another device: on ", holder, ", and not on ", backend.info().id));
  return std::make_unique<CudaBuffer>(context, address, bytes);
}

std::uintptr_t cuda_address(Backend& backend, const Buffer& buffer) {
  as_cuda(backend);
  return address_of(buffer);
}

void order_cuda_streams(Backend& backend, CUstream first, CUstream then) {
  const CudaBackend& cuda = as_cuda(backend);
  if (cuda.capture_of(first) != cuda.capture_of(then))
    throw Unsupported("the arrays of a call that a CUDA graph captures must all be on the captured stream");
  CudaEvent(cuda.context(), first).hold_back(then);
}

void wait_for_cuda_device(Backend& backend) {
  as_cuda(backend).context()->call("waiting for the device", &CudaDriver::cuCtxSynchronize);
}

}  // namespace clfilter::detail
