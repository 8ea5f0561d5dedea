// The cards, their contexts and their memory.

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "driver.hpp"

namespace simulated {
namespace {

struct Block {
  std::size_t bytes;
  CUdevice device;
};

std::array<CUdevice, 2> cards{0, 1};
// Contexts may close while the process exits.
auto& current_devices = *new std::vector<CUdevice>();
auto& blocks_by_address = *new std::map<CUdeviceptr, Block, std::greater<>>();

// NOLINTNEXTLINE(performance-no-int-to-ptr): the driver has addresses as numbers.
void* on_host(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

CUresult enqueue_copy(CUstream stream, std::function<void()> copy) {
  ++counts.copies;
  enqueue(stream, std::move(copy));
  return CUDA_SUCCESS;
}

}  // namespace
}  // namespace simulated

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) { return *text = "simulated", CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return *count = simulated::cards.size(), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return *bytes = size_t{1} << 30, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char* name, int room, CUdevice) {
  std::strncpy(name, "Simulated", room);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  std::map<CUdevice_attribute, int> values{{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
                                           {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 8},
                                           {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
                                           {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024}};
  *value = values[attribute];
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = reinterpret_cast<CUcontext>(&simulated::cards.at(device));
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }

CUresult cuCtxPushCurrent(CUcontext context) {
  simulated::current_devices.push_back(*reinterpret_cast<CUdevice*>(context));
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext*) { return simulated::current_devices.pop_back(), CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (simulated::current_devices.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  constexpr size_t alignment = 256;
  void* memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  *address = reinterpret_cast<CUdeviceptr>(std::memset(memory, 0xCD, bytes));
  simulated::blocks_by_address[*address] = {bytes, simulated::current_devices.back()};
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  cuCtxSynchronize();
  simulated::blocks_by_address.erase(address);
  std::free(simulated::on_host(address));
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  *memory = std::malloc(bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* memory) { return std::free(memory), CUDA_SUCCESS; }

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  const auto found = simulated::blocks_by_address.lower_bound(address);
  if (attribute != CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL || found == simulated::blocks_by_address.end() ||
      address >= found->first + found->second.bytes)
    return CUDA_ERROR_INVALID_VALUE;
  *static_cast<int*>(value) = found->second.device;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  const std::string taken(static_cast<const char*>(from), bytes);
  return simulated::enqueue_copy(stream, [=] { std::memcpy(simulated::on_host(to), taken.data(), bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return simulated::enqueue_copy(stream, [=] { std::memcpy(to, simulated::on_host(from), bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return cuMemcpyDtoHAsync(simulated::on_host(to), from, bytes, stream);
}
