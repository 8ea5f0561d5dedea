// Stands in for the CUDA backend in a build without it.

#include <clfilter/error.hpp>

#include "backends/cuda.hpp"
#include "backends/drivers.hpp"

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_cuda() {
  throw DeviceError(
      "this build has no CUDA backend; build clfilter on Linux, with the CUDA toolkit's nvcc on the PATH");
}

}  // namespace

bool has_cuda_backend() { return false; }

std::vector<Candidate> find_cuda_devices() { refuse_cuda(); }
void lend_cuda_stream(Backend&, cuda::Stream) { refuse_cuda(); }
std::uint64_t cuda_capture_of(cuda::Stream) { refuse_cuda(); }
int cuda_device_holding(std::uintptr_t) { refuse_cuda(); }
std::unique_ptr<Buffer> adopt_cuda_memory(Backend&, std::uintptr_t, std::size_t) { refuse_cuda(); }
std::uintptr_t cuda_address(Backend&, const Buffer&) { refuse_cuda(); }
void order_cuda_streams(Backend&, cuda::Stream, cuda::Stream) { refuse_cuda(); }
void wait_for_cuda_device(Backend&) { refuse_cuda(); }

}  // namespace clfilter::detail
