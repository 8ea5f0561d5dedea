// Runs a user's kernel on one OpenCL device, with guards of known bytes around each buffer.
#pragma once

#include "command/check/source_job.hpp"

namespace clfilter::apps {

/// The bytes that memory has before a run.
struct Filling {
  std::byte outputs, guards;
};

/// What a run has left of one argument.
struct Aftermath {
  std::vector<std::byte> bytes;
  /// The first and the last byte that it has changed in the guards, counted from the buffer's start.
  std::optional<std::pair<std::ptrdiff_t, std::ptrdiff_t>> stray_writes{};
};

class GuardedKernel {
 public:
  /// Builds it. Throws UsageError if the arguments do not suit it, Unsupported if the device lacks what it
  /// needs, and DeviceError for any other failure.
  GuardedKernel(const Context& context, const SourceJob& job);
  GuardedKernel(const GuardedKernel&) = delete;
  GuardedKernel& operator=(const GuardedKernel&) = delete;
  ~GuardedKernel();

  /// Gives an entry for each argument.
  std::vector<Aftermath> run(const Filling& filling);
  /// Of the fastest run so far, by the host's clock.
  double milliseconds() const;
  /// Of a copy that reads and writes as many bytes as the arguments hold.
  double milliseconds_of_a_copy();

 private:
  class Objects;
  std::unique_ptr<Objects> objects_;
};

}  // namespace clfilter::apps
