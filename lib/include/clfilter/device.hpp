#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace clfilter {

/// In the order that "auto" prefers them.
enum class DeviceKind { discrete_gpu, integrated_gpu, cpu, other, reference };

std::string to_string(DeviceKind kind);

struct DeviceInfo {
  std::string id{};       ///< "opencl:0", "cuda:0" or "reference"
  std::string backend{};  ///< "opencl", "cuda" or "reference"
  std::string name{};
  std::string vendor{};
  std::string platform{};
  std::string version{};
  std::string driver{};
  DeviceKind kind = DeviceKind::other;
  std::uint64_t compute_units = 0;
  std::uint64_t global_memory = 0;  ///< bytes
  std::uint64_t local_memory = 0;   ///< bytes a work-group
  std::uint64_t max_allocation = 0;
  std::uint64_t max_work_group = 0;
  bool fp64 = false;
  /// What only this backend reports, as names and values.
  std::vector<std::pair<std::string, std::string>> details{};
  /// Why the device cannot be opened, such as a card that is too old for NVRTC. Empty for one that can.
  std::string unusable{};
  /// False where the driver emulates `fma`. The bytes are the same, and take many times as long.
  bool native_fma = true;
};

/// Every device, with "reference" last. A broken driver is left out.
std::vector<DeviceInfo> devices();

/// The backends that this build has.
std::vector<std::string> backends();

std::string version();

}  // namespace clfilter
