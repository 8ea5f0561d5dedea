// <clfilter/cuda.hpp>, as a program with its own stream and memory uses it. It runs on the simulated driver.

#include <doctest/doctest.h>
#include <clfilter/cuda.hpp>

#include "common/samples.hpp"
#include "simulated/driver.hpp"

namespace clfilter::test {
namespace {

/// What the caller owns: a stream, and memory for two images that start at odd places.
struct CudaCaller {
  explicit CudaCaller(CUdevice card = 0) {
    CUcontext primary = nullptr;
    cuDevicePrimaryCtxRetain(&primary, card);
    cuCtxPushCurrent(primary);
    cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    cuMemAlloc(&memory, 2 * shape.bytes() + 4);
  }

  CUdeviceptr address(std::size_t k) const { return memory + 4 + k * shape.bytes(); }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver has addresses as numbers.
  void* pointer(std::size_t k) const { return reinterpret_cast<void*>(address(k)); }

  Shape shape{37, 21, 1, SampleType::f32};
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
};

}  // namespace

TEST_CASE("a run takes its turn in a borrowed stream, with no wait and no copy") {
  const CudaCaller caller;
  const Context context = cuda::borrow_stream(caller.stream);
  const DeviceImage in = cuda::borrow_pointer(context, caller.pointer(0), caller.shape);
  const DeviceImage out = cuda::borrow_pointer(context, caller.pointer(1), caller.shape);
  const Image image = apps::random_image(caller.shape, 1);
  const Pipeline blur = Pipeline().correlate(Kernel::gaussian(1, 5));
  Image result(caller.shape);

  cuMemcpyHtoDAsync(caller.address(0), image.row(0), caller.shape.bytes(), caller.stream);
  const simulated::Counts before = *simulated_counts();
  const Submission submitted = blur.submit(context, in, out);
  CHECK(simulated_counts()->waits == before.waits);
  CHECK(simulated_counts()->copies == before.copies);
  CHECK_FALSE(submitted.is_done());
  cuMemcpyDtoHAsync(result.row(0), caller.address(1), caller.shape.bytes(), caller.stream);
  cuStreamSynchronize(caller.stream);

  CHECK(submitted.is_done());
  CHECK(apps::compare(result, blur.run(Context({.device = "reference"}), image)).samples == 0);
  CHECK(cuda::memory_of(context, out).pointer == caller.pointer(1));
}

TEST_CASE("enqueue() leaves scratch memory to the stream, and nothing to wait for") {
  const CudaCaller caller;
  const Context context = cuda::borrow_stream(caller.stream);
  const DeviceImage first = cuda::borrow_pointer(context, caller.pointer(0), caller.shape);
  const DeviceImage second = cuda::borrow_pointer(context, caller.pointer(1), caller.shape);
  const Image image = apps::random_image(caller.shape, 1);
  const Pipeline twice = Pipeline().correlate(Kernel::gaussian(1, 5)).correlate(Kernel::gaussian(2, 5));
  Image result(caller.shape);

  cuMemcpyHtoDAsync(caller.address(0), image.row(0), caller.shape.bytes(), caller.stream);
  const int waits = simulated_counts()->waits;
  twice.enqueue(context, first, second);
  twice.enqueue(context, second, first);
  CHECK(simulated_counts()->waits == waits);
  cuMemcpyDtoHAsync(result.row(0), caller.address(0), caller.shape.bytes(), caller.stream);
  cuStreamSynchronize(caller.stream);

  const Context reference({.device = "reference"});
  CHECK(apps::compare(result, twice.run(reference, twice.run(reference, image))).samples == 0);
  const DeviceImage elsewhere = reference.upload(image);
  CHECK_THROWS_WITH(twice.enqueue(reference, elsewhere, elsewhere), doctest::Contains("borrow_stream"));
}

TEST_CASE("memory that the device cannot work in is refused") {
  const CudaCaller caller;
  const CudaCaller on_second_card(1);
  const Context context = cuda::borrow_stream(caller.stream);
  const auto borrow = [&](void* pointer, std::optional<Strides> strides = {}) {
    return cuda::borrow_pointer(context, pointer, caller.shape, strides);
  };
  float on_host = 0;
  using doctest::Contains;
  CHECK_THROWS_WITH(borrow(&on_host), Contains("not on a CUDA device"));
  CHECK_THROWS_WITH(borrow(on_second_card.pointer(0)), Contains("another device: on cuda:1"));
  CHECK_THROWS_WITH(borrow(caller.pointer(0), Strides{8, 0, 0}), Contains("at least 148 bytes"));
  CHECK_THROWS_WITH(borrow(static_cast<char*>(caller.pointer(0)) + 1), Contains("multiple of 4"));
  CHECK_THROWS_WITH(cuda::borrow_stream(caller.stream, {.device = "reference"}),
                    Contains("not a CUDA device"));
}

}  // namespace clfilter::test
