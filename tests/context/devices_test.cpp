#include "backends/drivers.hpp"
#include "support/altered_backend.hpp"

namespace clfilter::test {

TEST_CASE("a device goes by its id or a part of its name, and never by a guess") {
  MESSAGE("testing on ", device().device().id, ", ", device().device().name);
  CHECK(devices().back().id == "reference");
  const DeviceInfo& info = device().device();
  CHECK(Context({.device = info.id}).device().name == info.name);
  CHECK(Context({.device = info.name.substr(1)}).device().name == info.name);
  const std::string refusal = message_of<DeviceError>([] { return Context({.device = "abacus"}); });
  CHECK(refusal == Has{"no device matches 'abacus'"});
  CHECK(refusal == Has{info.id});
}

TEST_CASE("a device with a work-group limit of 1, or with little local memory") {
  const Image in = random_image({37, 23, 1, f32}, 1);
  const Pipeline chain =
      Pipeline().stencil(random_kernel({7, 5}), {.steps = 2}).matmul(random_image({9, 37, 1, f32}, 2));
  Alterations narrow{.change_info = [](DeviceInfo& info) { info.max_work_group = 1; }, .like_a_gpu = true};
  Alterations poor{.change_info = [](DeviceInfo& info) { info.local_memory = 1024; }, .like_a_gpu = true};
  for (Alterations* alterations : {&narrow, &poor}) {
    const Context context = altered_context(*alterations);
    CHECK(same(chain.run(context, in), chain.run(reference(), in)));
    CHECK(same(srad(context, in, 2), srad(reference(), in, 2)));
  }
}

TEST_CASE("NVRTC goes by the name that each toolkit gives it") {
  CHECK(detail::nvrtc_file(11) == "libnvrtc.so.11.2");
  CHECK(detail::nvrtc_file(12) == "libnvrtc.so.12");
}

TEST_CASE("a device without f64 says so") {
  Alterations plain{.change_info = [](DeviceInfo& info) { info.fp64 = false; }};
  const Context context = altered_context(plain);
  CHECK(message_of<Unsupported>([&] { return correlate(context, row_of(f64, {1}), Kernel::box(3)); }) ==
        Has{"has no f64"});
}

TEST_CASE("a failure of any backend call leaves no leak, and a context that works") {
  const Image in = random_image({40, 30, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().srad(1).add(in).correlate(Kernel::box(3));
  const Image expected = pipeline.run(reference(), in);
  std::atomic<int> countdown = 0;
  Alterations faulty{.before_call = [&](std::size_t) {
    if (--countdown == 0) throw DeviceError("injected");
  }};
  int failures = 0;
  for (int call = 1; countdown <= 0; ++call) {
    CAPTURE(call);
    {
      const Context context = altered_context(faulty);
      countdown = call;
      Report report;
      try {
        const Image out = pipeline.run(context, in, {.report = &report});
        CHECK(same(out, expected));
      } catch (const DeviceError& error) {
        CHECK(error.what() == Has{"injected"});
        ++failures;
        CHECK(same(pipeline.run(context, in), expected));
      }
    }
    CHECK(faulty.live_buffers == 0);
  }
  CHECK(failures > 20);
}

}  // namespace clfilter::test
