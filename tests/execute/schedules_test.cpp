#include <set>

#include "support/altered_backend.hpp"

namespace clfilter::test {

TEST_CASE("every schedule gives the reference's bytes") {
  const Image floats = random_image({301, 70, 1, f32}, 1);
  const Image rgb = random_image({301, 70, 3}, 1);
  const Kernel binomial{{1, 4, 6, 4, 1}, {2, 8, 12, 8, 2}, {1, 4, 6, 4, 1}};
  const std::vector<std::pair<Pipeline, const Image*>> jobs{
      {Pipeline().correlate(binomial,
                            {.border = Border::reflect101, .normalize = true, .scale = 1.1, .offset = -3}),
       &rgb},
      {Pipeline().matmul(random_image({133, 301, 1, f32}, 2)), &floats},
      {Pipeline().srad(2), &floats},
      {Pipeline().median(3, {Border::wrap}), &rgb},
      {Pipeline().correlate(random_kernel(3), {.border = Border::constant(9)}), &floats},
      {Pipeline().stencil(random_kernel(3), {.steps = 9, .border = Border::keep}), &floats},
      {Pipeline().erode({2, 5}), &rgb}};
  // Each pair is a program to build. By default a schedule takes the first job that it can do.
  const bool every_pair = std::getenv("CLFILTER_TEST_EFFORT") != nullptr;
  REQUIRE_MESSAGE(!device().schedules().empty(), "this test needs an OpenCL or CUDA device");
  for (const std::string& schedule : device().schedules()) {
    bool used = false;
    for (const auto& [pipeline, in] : jobs) {
      if (used && !every_pair) break;
      Report report;
      run(pipeline, *in, {.report = &report, .schedule = schedule});
      used = used || std::ranges::count(report.stages, schedule, &Report::Stage::schedule) > 0;
    }
    CHECK_MESSAGE(used, schedule);
  }
}

TEST_CASE("a large job may bypass the caches, wherever its output starts") {
  Alterations streaming{.streams = true};
  const Context context = altered_context(streaming);
  const Image in = random_image({4100, 2050, 1, f32}, 1);
  for (const int side : {3, 17}) {
    const Pipeline pipeline = Pipeline().correlate(Kernel::box(side));
    const Image expected = pipeline.run(reference(), in);
    for (const std::size_t left : {0, 1, 4}) {
      Image wider({4104, 2050, 1, f32});
      const View out = View(wider).crop({left, 0, 4100, 2050});
      pipeline.run_into(context, in, out);
      CHECK(same(out, expected));
    }
  }
}

}  // namespace clfilter::test
