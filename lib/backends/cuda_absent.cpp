// Stands in for the CUDA backend in a build without it.

#include <clfilter/error.hpp>

#include "backends/drivers.hpp"

namespace clfilter::detail {

bool has_cuda_backend() { return false; }

std::vector<Candidate> find_cuda_devices() {
  throw DeviceError(
      "this build has no CUDA backend; build clfilter where the CUDA toolkit's nvcc is on the PATH");
}

}  // namespace clfilter::detail
