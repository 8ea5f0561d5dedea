// The backends, and the devices that each finds.
#pragma once

#include <functional>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// A device that has been found and not yet opened.
struct Candidate {
  DeviceInfo info;
  std::function<std::unique_ptr<Backend>()> open;
};

/// Leaves out the platforms and devices that do not answer.
std::vector<Candidate> find_opencl_devices();

/// What to do when there are none.
std::string opencl_remedy();

/// Throws a DeviceError that says what is missing, where there are none.
std::vector<Candidate> find_cuda_devices();
bool has_cuda_backend();
/// The name of NVRTC's library in a major version of the toolkit. All of CUDA 11 from 11.2 on shares one.
std::string nvrtc_file(int major);

/// Has memory and no programs: operations run their plain C++ on it.
Candidate reference_device();

/// The host address of a buffer of the reference device.
std::byte* host_memory(const Buffer& buffer);

/// `native_vector_bytes` is what the driver reports.
Traits traits_of(const DeviceInfo& info, std::size_t native_vector_bytes);
bool has_native_fma(std::string_view platform, DeviceKind kind, bool as_reported);

/// Whether this is a child that was forked after a driver had started. The driver's threads are then gone,
/// and a call would hang.
bool is_forked();
/// Throws in such a child. It comes before each use of a driver.
void require_unforked();

/// Drivers register their own exit handlers as they work, and some crash when they are called after those.
/// Call note_driver_activity() after work that may load more of a driver, and release nothing once
/// process_is_exiting().
void note_driver_activity();
bool process_is_exiting();

}  // namespace clfilter::detail
