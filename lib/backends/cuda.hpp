// What <clfilter/cuda.hpp> needs of the CUDA backend. Each throws for a backend of another kind.
#pragma once

#include <clfilter/cuda.hpp>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// It must come before the backend's first queue is made.
void lend_cuda_stream(Backend& backend, cuda::Stream stream);

std::uint64_t cuda_capture_of(cuda::Stream stream);
int cuda_device_holding(std::uintptr_t address);
/// The buffer may start before `address`; cuda_address() says where.
std::unique_ptr<Buffer> adopt_cuda_memory(Backend& backend, std::uintptr_t address, std::size_t bytes);
std::uintptr_t cuda_address(Backend& backend, const Buffer& buffer);

void order_cuda_streams(Backend& backend, cuda::Stream first, cuda::Stream then);
void wait_for_cuda_device(Backend& backend);

}  // namespace clfilter::detail
