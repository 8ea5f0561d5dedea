#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
// CLHPP has now set the version for the C headers.
#include <clfilter/opencl.hpp>

#include "support/support.hpp"

namespace clfilter::test {
namespace {

cl::Device own_opencl_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> all;
    if (platform.getInfo<CL_PLATFORM_NAME>() == device().device().platform)
      platform.getDevices(CL_DEVICE_TYPE_ALL, &all);
    if (!all.empty()) return all[0];
  }
  return {};
}

}  // namespace

TEST_CASE("a caller's buffers are filtered where they are, and nothing around them is touched") {
  if (device().device().backend != "opencl") {
    MESSAGE("SKIPPED: ", device().device().id, " is not an OpenCL device");
    return;
  }
  const cl::Device own = own_opencl_device();
  const cl::Context own_context(own);
  const cl::CommandQueue queue(own_context, own);
  const Context context = opencl::borrow_queue(queue());
  const Kernel box = Kernel::box(3);

  // The first is aligned, and the second is not.
  for (const Rect& area : {Rect{16, 2, 208, 131}, Rect{3, 1, 201, 130}}) {
    Image source = random_image({256, 140}, 1);
    Image target = random_image(source.shape(), 2);
    Image expected = target;
    Pipeline().correlate(box).run_into(reference(), source.view().crop(area), expected.view().crop(area));
    const std::size_t bytes = source.shape().bytes();
    const cl::Buffer in(own_context, CL_MEM_COPY_HOST_PTR, bytes, source.row(0));
    const cl::Buffer out(own_context, CL_MEM_COPY_HOST_PTR, bytes, target.row(0));
    const auto borrow = [&](const cl::Buffer& buffer) {
      return opencl::borrow_buffer(context, buffer(), {area.width, area.height}, 256, area.y * 256 + area.x);
    };

    for (const char* schedule : {"", "tile-4x4-32x4"}) {
      Pipeline().correlate(box).run_into(context, borrow(in), borrow(out), {.schedule = schedule});
      queue.enqueueReadBuffer(out, CL_TRUE, 0, bytes, target.row(0));
      CHECK(same(target, expected));
    }
    CHECK(context.statistics().peak_memory < area.width * area.height);
    CHECK(message_of([&] {
            return opencl::borrow_buffer(context, in(), {256, 141});
          }) == Has{"the buffer has 35840"});
    CHECK(message_of([&] {
            return opencl::borrow_buffer(device(), in(), {1, 1});
          }) == Has{"another cl_context"});
  }
}

}  // namespace clfilter::test
