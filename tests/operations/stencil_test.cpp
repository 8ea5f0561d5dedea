#include "support/altered_backend.hpp"
#include "support/properties.hpp"
#include "values/factors.hpp"

namespace clfilter::test {

TEST_CASE("random stencils agree with a naive loop") {
  for_seeds(2, [](Random& random, const Context& context) {
    Kernel kernel = random.kernel(random.window(4));
    kernel = kernel.with_scale(1 / (detail::magnitude(kernel.weights()) + 0.01));
    const SampleType type = random.type();
    const int channels = random.between(1, 4);
    for (int size = 0; size < 3; ++size) {
      const int steps = random.between(2, 12);
      const Image in = random_image(random.shape(type, channels), size);
      const Border border = random.border(in.shape(), kernel.size(), steps);
      Exact exact(in);
      for (int step = 0; step < steps; ++step) exact = exact.weighted(kernel, border);
      const Image got = run_guarded(random, context,
                                    Pipeline().stencil(kernel, {.steps = steps, .border = border}), in, type);
      check_close(got, exact, steps * (type == f64 ? 1e-12 : 1e-5) * (type == u16 ? 65535 : 256));
    }
  });
}

TEST_CASE("steps that share a launch give the same bytes") {
  Alterations gpu{.like_a_gpu = true};
  const Context context = altered_context(gpu);
  const Kernel kernel = Kernel{{0.1, 0.2, 0.1}, {0.3, 0.1, 0.2}}.with_anchor({0, 1});
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const Image in = random_image(random.shape(f32, 2), round);
    const Border border = random.border(in.shape(), kernel.size(), 1000);
    gpu.launches = 0;
    run_guarded(random, context, Pipeline().stencil(kernel, {.steps = 24, .border = border}), in, f32);
    CHECK(gpu.launches < 24);
  }
}

TEST_CASE("heat between fixed ends settles to a line, in constant memory") {
  const Context context({.device = device().device().id});
  Values rod(17, 0);
  rod.back() = 16;
  const Image settled =
      stencil(context, row_of(f32, rod), {{0.25, 0.5, 0.25}}, {.steps = 3000, .border = Border::keep});
  for (std::size_t x = 0; x < rod.size(); ++x)
    CHECK(settled.row<float>(0)[x] == doctest::Approx(x).epsilon(1e-4));
  CHECK(context.statistics().peak_memory < 8192);
}

TEST_CASE("a stencil's count") {
  const Image in = random_image({5, 4}, 1);
  CHECK(same(stencil(reference(), in, Kernel::box(3), {.steps = 0}), in));
  CHECK(message_of([] { return Pipeline().stencil(Kernel::box(3), {.steps = -1}); }) ==
        Has{"0 or more steps, not -1"});
}

}  // namespace clfilter::test
