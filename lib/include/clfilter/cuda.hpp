// For a program that has CUDA streams and memory of its own. It needs none of CUDA's headers. Streams and
// memory belong to the device's primary context, which is the one that CUDA's runtime uses.
#pragma once

#include <clfilter/array.hpp>
#include <clfilter/context.hpp>

#include <optional>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name.

namespace clfilter::cuda {

/// A cudaStream_t or a CUstream. Null is the legacy default stream.
using Stream = CUstream_st*;

/// A context that puts all its work in the caller's stream, which must exist whenever work is given.
/// `options.device` names the stream's device, and is "cuda:0" if it is empty. A context on
/// cudaStreamPerThread serves one thread.
///
/// If a CUDA graph is capturing the stream, the context serves that capture alone, and the graph keeps the
/// memory and the programs that it needs.
Context borrow_stream(Stream stream, const ContextOptions& options = {});

/// The caller's device memory as an image, without a copy, for a context from borrow_stream(). The memory
/// must last until the stream has run the work on it. Strides are in bytes; without them there are no gaps.
DeviceImage borrow_pointer(const Context& context, void* pointer, const Shape& shape,
                           std::optional<Strides> strides = {});

/// Likewise for an array with any strides. One that borrow_pointer() cannot describe is copied, in the
/// stream.
DeviceImage image_of(const Context& context, const ConstArray& array);
/// Calls `write` with an image to fill. That is the array's own memory, or else is copied there afterwards,
/// in the stream.
void write_as_image(const Context& context, const Array& array,
                    const std::function<void(const DeviceImage&)>& write);

struct Memory {
  void* pointer;
  Strides strides;
};

/// Where an image of a CUDA context lies. Once its last copy is gone the context uses that memory again, so
/// the caller's own work on it must have ended by then, or be in the context's borrowed stream.
Memory memory_of(const Context& context, const DeviceImage& image);

/// A number for the capture of a CUDA graph that the stream takes part in, or 0.
std::uint64_t capture_of(Stream stream);

/// The N of the device "cuda:N" that holds this memory.
int device_holding(const void* pointer);

/// Work that is added to `then` from now on starts after the work that `first` has now. The host does not
/// wait.
void order_streams(const Context& context, Stream first, Stream then);

/// Waits for all work on the context's device, whoever has started it.
void wait_for_device(const Context& context);

}  // namespace clfilter::cuda
