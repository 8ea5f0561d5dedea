#include "backends/cuda_api.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "backends/drivers.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr int toolkit_major = CUDA_VERSION / 1000;

std::string driver_too_old() {
  return cat("the NVIDIA driver is older than the CUDA ", toolkit_major,
             " toolkit that clfilter was built with; update the driver, or use the card through OpenCL");
}

SharedLibrary load_first(std::initializer_list<std::string> names, const std::string& if_missing) {
  for (const std::string& name : names) {
    if (const auto library = SharedLibrary::load(name)) return *library;
  }
  throw DeviceError(if_missing);
}

}  // namespace

std::string cuda_version_text(int version) { return cat(version / 1000, ".", version % 1000 / 10); }

CudaLibrary::CudaLibrary(std::initializer_list<std::string> names, const std::string& if_missing)
    : library(load_first(names, if_missing)) {}

void* CudaLibrary::find(const char* symbol) const {
  void* address = library.find(symbol);
  if (address == nullptr) throw DeviceError(cat(driver_too_old(), " (", symbol, " is missing)"));
  return address;
}

CudaDriver::CudaDriver()
    : CudaLibrary({"libcuda.so.1"},
                  "CUDA needs the NVIDIA driver, and libcuda.so.1 is missing; install the driver") {
  int version = 0;
  check(cuDriverGetVersion(&version), "asking for the driver's version");
  if (version / 1000 < toolkit_major) {
    throw DeviceError(cat(driver_too_old(), " (it has CUDA ", cuda_version_text(version), ")"));
  }
  check(cuInit(0), "starting the NVIDIA driver");
}

void CudaDriver::check(CUresult result, const char* what) const {
  if (result == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  cuGetErrorString(result, &reason);
  const std::string message = cat("CUDA failed in ", what, ": ", reason != nullptr ? reason : "", " (error ",
                                  static_cast<int>(result), ")");
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
  throw DeviceError(message);
}

Nvrtc::Nvrtc()
    : CudaLibrary({nvrtc_file(toolkit_major), cat(CLFILTER_CUDA_LIBRARY_DIR, "/", nvrtc_file(toolkit_major))},
                  cat("CUDA needs NVRTC, and ", nvrtc_file(toolkit_major),
                      " is missing; install the CUDA toolkit, or add its folder to LD_LIBRARY_PATH")) {
  // NVRTC asks for this by its name alone, which finds it outside the search path only if it is loaded
  // already.
  SharedLibrary::load(binary_holding(find("nvrtcVersion"))
                          .replace_filename("libnvrtc-builtins.so." + cuda_version_text(version())));
}

std::string Nvrtc::architecture_for(int capability) const {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  int newest = 0;
  for (const int each : known) newest = each <= capability ? std::max(newest, each) : newest;
  if (newest == 0) {
    throw DeviceError(cat("NVRTC ", cuda_version_text(version()), " compiles for nothing before sm_",
                          std::ranges::min(known), ", and this card is sm_", capability,
                          "; use it through OpenCL, or build clfilter with an older CUDA toolkit"));
  }
  return cat(newest == capability ? "sm_" : "compute_", newest);
}

void Nvrtc::check(nvrtcResult result) const {
  if (result != NVRTC_SUCCESS) throw DeviceError(cat("NVRTC failed: ", nvrtcGetErrorString(result)));
}

int Nvrtc::version() const {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return major * 1000 + minor * 10;
}

std::string Nvrtc::compile(const std::string& source, const std::string& architecture) const {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "program", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };

  const std::string target = "--gpu-architecture=" + architecture;
  const std::array options{target.c_str(), arithmetic_option, "--disable-warnings", "-default-device"};
  if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    const std::string log = fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    throw DeviceError(cat("NVRTC, for ", architecture, ", says:\n", trim(log.substr(0, log.find('\0')))));
  }
  return architecture.starts_with("sm_") ? fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN)
                                         : fetch(nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace clfilter::detail
