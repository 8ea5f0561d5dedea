// All that the library knows about particular vendors and drivers.

#include <clfilter/error.hpp>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "backends/drivers.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

std::atomic<bool> exiting{false};
std::atomic<int> first_user{0};  // The process that has started the drivers.

}  // namespace

Traits traits_of(const DeviceInfo& info, std::size_t native_vector_bytes) {
  const std::string names = lower_case(cat(info.vendor, " ", info.platform, " ", info.name));
  const auto named = [&](std::string_view word) { return names.find(word) != std::string::npos; };
  // Mesa's CPU device runs work-items as SIMD lanes, as a GPU does, and Oclgrind stands in for a GPU.
  const bool emulated = named("llvmpipe") || named("oclgrind");
  const bool cpu = info.kind == DeviceKind::cpu && !emulated;

  Traits traits;
  traits.vector_bytes = cpu ? std::clamp<std::size_t>(native_vector_bytes, 32, 64) : 0;
  traits.shares_memory = cpu;
  traits.compiles_at_first_launch = cpu && named("portable computing language");
  traits.builds_one_at_a_time = named("oclgrind");  // Version 21.10 corrupts its heap otherwise.
  traits.streams = cpu && named("authenticamd");    // Measured on Zen 5. Other makers' CPUs are unmeasured.
  // NVIDIA and AMD give a work-item up to 256 registers. Intel shares 4 KB among 8 to 32 work-items.
  traits.lean = emulated || !(named("nvidia") || named("amd") || named("advanced micro"));
  traits.spills_sooner = !named("nvidia");
  // NVIDIA allows 4 KB for all arguments, and reads them as constants. Mesa 22.3 reads such an array wrongly.
  if (named("nvidia") && !named("rusticl")) traits.array_argument_bytes = 4096 - 224;
  if (named("llvmpipe")) traits.most_loop_rounds = 65535;
  // An emulated `fma` takes some 50 instructions.
  traits.launch_work = (emulated          ? 5e7
                        : info.native_fma ? 2e9
                                          : 4e7) *
                       static_cast<double>(std::max<std::uint64_t>(info.compute_units, 1));
  return traits;
}

bool has_native_fma([[maybe_unused]] std::string_view platform, [[maybe_unused]] DeviceKind kind,
                    bool as_reported) {
#if defined(__x86_64__) && defined(__GNUC__)
  // Intel's runtime for CPUs uses the instruction, and does not say so.
  if (kind == DeviceKind::cpu && platform.starts_with("Intel")) return __builtin_cpu_supports("fma");
#endif
  return as_reported;
}

std::string nvrtc_file(int major) { return cat("libnvrtc.so.", major, major == 11 ? ".2" : ""); }

bool is_forked() { return first_user != 0 && first_user != process_id(); }

void require_unforked() {
  if (first_user == 0) first_user = process_id();
  if (is_forked()) {
    throw DeviceError(
        "a device cannot be used after fork(); fork before the first use, or start processes afresh ('spawn' "
        "in Python)");
  }
}

// Exit handlers run newest first, so that this one runs before all that the driver has registered so far.
void note_driver_activity() {
  static_cast<void>(std::atexit([] { exiting = true; }));
}

bool process_is_exiting() { return exiting; }

}  // namespace clfilter::detail
