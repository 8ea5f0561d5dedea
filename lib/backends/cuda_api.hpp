// The CUDA driver and NVRTC, loaded on first use so that the library starts on machines without them.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include <string>
#include <vector>

#include "platform/process.hpp"

namespace clfilter::detail {

// cuda.h renames many functions by macro, and the names that are looked up must be the renamed ones.
#define CLFILTER_NAME_OF(function) #function
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member of that name.
#define CLFILTER_IMPORT(function) \
  decltype(&::function) function = reinterpret_cast<decltype(&::function)>(find(CLFILTER_NAME_OF(function)))
// NOLINTEND(bugprone-macro-parentheses)

class CudaLibrary {
 protected:
  /// Takes the first of `names` that loads, or throws a DeviceError with `if_missing`.
  CudaLibrary(std::initializer_list<std::string> names, const std::string& if_missing);
  /// Throws if the library lacks it.
  void* find(const char* symbol) const;

  SharedLibrary library;
};

class CudaDriver : CudaLibrary {
 public:
  CudaDriver();
  /// Throws unless `result` is a success.
  void check(CUresult result, const char* what) const;

  CLFILTER_IMPORT(cuInit);
  CLFILTER_IMPORT(cuDriverGetVersion);
  CLFILTER_IMPORT(cuGetErrorString);
  CLFILTER_IMPORT(cuDeviceGetCount);
  CLFILTER_IMPORT(cuDeviceGet);
  CLFILTER_IMPORT(cuDeviceGetName);
  CLFILTER_IMPORT(cuDeviceGetAttribute);
  CLFILTER_IMPORT(cuDeviceTotalMem);
  CLFILTER_IMPORT(cuDevicePrimaryCtxRetain);
  CLFILTER_IMPORT(cuDevicePrimaryCtxRelease);
  CLFILTER_IMPORT(cuCtxPushCurrent);
  CLFILTER_IMPORT(cuCtxPopCurrent);
  CLFILTER_IMPORT(cuModuleLoadData);
  CLFILTER_IMPORT(cuModuleUnload);
  CLFILTER_IMPORT(cuModuleGetFunction);
  CLFILTER_IMPORT(cuFuncGetAttribute);
  CLFILTER_IMPORT(cuLaunchKernel);
  CLFILTER_IMPORT(cuMemAlloc);
  CLFILTER_IMPORT(cuMemFree);
  CLFILTER_IMPORT(cuMemHostAlloc);
  CLFILTER_IMPORT(cuMemFreeHost);
  CLFILTER_IMPORT(cuMemcpyHtoDAsync);
  CLFILTER_IMPORT(cuMemcpyDtoHAsync);
  CLFILTER_IMPORT(cuMemcpyDtoDAsync);
  CLFILTER_IMPORT(cuStreamCreate);
  CLFILTER_IMPORT(cuStreamDestroy);
  CLFILTER_IMPORT(cuStreamSynchronize);
  CLFILTER_IMPORT(cuThreadExchangeStreamCaptureMode);
  CLFILTER_IMPORT(cuUserObjectCreate);
  CLFILTER_IMPORT(cuGraphRetainUserObject);
  CLFILTER_IMPORT(cuEventCreate);
  CLFILTER_IMPORT(cuEventDestroy);
  CLFILTER_IMPORT(cuEventRecord);
  CLFILTER_IMPORT(cuEventElapsedTime);
  CLFILTER_IMPORT(cuEventQuery);
  CLFILTER_IMPORT(cuEventSynchronize);
  CLFILTER_IMPORT(cuStreamWaitEvent);
  CLFILTER_IMPORT(cuCtxSynchronize);
  CLFILTER_IMPORT(cuPointerGetAttribute);

  /// cuStreamGetCaptureInfo(), in the form that every toolkit's driver has.
  using CaptureQuery = CUresult (*)(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
                                    const CUgraphNode**, std::size_t*);
  CaptureQuery describe_capture = reinterpret_cast<CaptureQuery>(find("cuStreamGetCaptureInfo_v2"));
  /// cuFuncGetParamInfo(), which drivers before CUDA 12.4 lack.
  using ParameterQuery = CUresult (*)(CUfunction, std::size_t index, std::size_t* offset, std::size_t* size);
  ParameterQuery describe_parameter = reinterpret_cast<ParameterQuery>(library.find("cuFuncGetParamInfo"));
};

class Nvrtc : CudaLibrary {
 public:
  Nvrtc();
  /// As the driver numbers versions: 13000 is 13.0.
  int version() const;
  /// What to compile for a card whose compute capability is `capability` / 10: its own architecture, such as
  /// "sm_90", else the newest before it as PTX, such as "compute_90". Throws for a card that is older than
  /// all.
  std::string architecture_for(int capability) const;
  /// Machine code or PTX, which the driver loads alike. A failure carries the compiler's log.
  std::string compile(const std::string& source, const std::string& architecture) const;

  static constexpr const char* arithmetic_option = "--fmad=false";

 private:
  void check(nvrtcResult result) const;

  CLFILTER_IMPORT(nvrtcVersion);
  CLFILTER_IMPORT(nvrtcGetErrorString);
  CLFILTER_IMPORT(nvrtcCreateProgram);
  CLFILTER_IMPORT(nvrtcDestroyProgram);
  CLFILTER_IMPORT(nvrtcCompileProgram);
  CLFILTER_IMPORT(nvrtcGetProgramLogSize);
  CLFILTER_IMPORT(nvrtcGetProgramLog);
  CLFILTER_IMPORT(nvrtcGetCUBINSize);
  CLFILTER_IMPORT(nvrtcGetCUBIN);
  CLFILTER_IMPORT(nvrtcGetPTXSize);
  CLFILTER_IMPORT(nvrtcGetPTX);
  CLFILTER_IMPORT(nvrtcGetNumSupportedArchs);
  CLFILTER_IMPORT(nvrtcGetSupportedArchs);
};

/// 13000 as "13.0".
std::string cuda_version_text(int version);

}  // namespace clfilter::detail
