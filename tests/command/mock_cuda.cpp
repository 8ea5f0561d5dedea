// A libcuda.so.1 with one card of the compute capability MOCK_CAPABILITY, as in 61. It runs nothing, and
// prints whether each program that it is given is machine code or PTX.

#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// cuda.h renames many functions by macro, and the symbol must have the new name.
#define SYMBOL_OF(function) #function
#define SUCCEEDS(function)                                 \
  CUresult mock_##function() __asm__(SYMBOL_OF(function)); \
  CUresult mock_##function() { return CUDA_SUCCESS; }

// NOLINTBEGIN(readability-identifier-naming)
SUCCEEDS(cuInit)
SUCCEEDS(cuGetErrorString)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuCtxPushCurrent)
SUCCEEDS(cuCtxPopCurrent)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuMemAlloc)
SUCCEEDS(cuMemFree)
SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuMemcpyHtoDAsync)
SUCCEEDS(cuMemcpyDtoHAsync)
SUCCEEDS(cuMemcpyDtoDAsync)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamDestroy)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamGetCaptureInfo_v2)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
SUCCEEDS(cuUserObjectCreate)
SUCCEEDS(cuGraphRetainUserObject)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventDestroy)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuPointerGetAttribute)
// NOLINTEND(readability-identifier-naming)

CUresult cuDriverGetVersion(int* version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }
// NVRTC asks the driver for this.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuDeviceGetCount(int* count) { return *count = 1, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int room, CUdevice) {
  return std::strncpy(name, "Mock", room), CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return *bytes = size_t{1} << 30, CUDA_SUCCESS; }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
  return *value = 1024, CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  static void* const only = std::calloc(bytes, 1);
  *memory = only;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const int capability = std::atoi(std::getenv("MOCK_CAPABILITY"));
  *value = attribute == CU_DEVICE_ATTRIBUTE_INTEGRATED ? 0 : 1024;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = capability / 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *value = capability % 10;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule*, const void* image) {
  std::puts(std::memcmp(image, "\177ELF", 4) == 0 ? "machine code" : "PTX");
  return CUDA_SUCCESS;
}
