#include <set>

#include "support/altered_backend.hpp"

namespace clfilter::test {
namespace {

struct MethodJob {
  Pipeline pipeline;
  Shape shape;
};

/// Small and large windows of each kind, so that a forced method also gets jobs that it would leave to
/// others.
std::vector<MethodJob> method_jobs() {
  const Shape bytes{131, 70, 3}, words{131, 70, 1, u16}, floats{131, 70, 1, f32};
  const Shape volume{.width = 40, .height = 21, .type = f32, .depth = 19};
  const Kernel heat{{0, 0.2, 0}, {0.2, 0.2, 0.2}, {0, 0.2, 0}};
  const auto sum = [](const char* weights) {
    return Pipeline().correlate(load_kernel(weights), {Border::symmetric});
  };
  return {{sum("box:3"), bytes},
          {sum("gaussian:0.7"), floats},
          {sum("box:23x19"), words},
          {sum("box:70x9"), words},
          {sum("box:17x70"), floats},
          {sum("gaussian:4"), bytes},
          {sum("gaussian:1").abs(), floats},
          {sum("gaussian:1").nodata(), floats},
          {sum("gaussian:1"), volume},
          {sum("gaussian:0.7"), {131, 70, 4, u8, true}},
          {Pipeline().correlate(random_kernel({5, 1})), floats},
          {Pipeline().correlate(random_kernel({35, 3})), floats},
          {Pipeline().stencil(heat, {.steps = 9}), floats},
          {Pipeline().stencil(random_kernel({3, 3, 3}), {.steps = 5}), volume},
          {Pipeline().erode({3, 2}), bytes},
          {Pipeline().dilate({19, 9}, {Border::wrap}), floats},
          {Pipeline().erode({9, 1}), words},
          {Pipeline().erode({3, 3, 3}), volume},
          {Pipeline().dilate_under(Footprint::disk(3)), words},
          {Pipeline().median({3, 2}), bytes},
          {Pipeline().median({9, 8}), words}};
}

std::set<std::string> methods_in(const Explanation& explanation) {
  std::set<std::string> names;
  for (const Explanation::Stage& stage : explanation.passes.at(0).stages) {
    for (const Explanation::Choice& choice : stage.choices) names.insert(choice.method);
  }
  return names;
}

std::size_t launches_in(const Explanation& explanation) {
  std::size_t count = 0;
  for (const Explanation::Pass& pass : explanation.passes) {
    for (const Explanation::Stage& stage : pass.stages) {
      for (const Explanation::Launch& launch : stage.launches) count += launch.times * pass.bands;
    }
  }
  return count;
}

/// Each pair of a method and a job is a program to build. So by default a method gets only the first job that
/// it can do.
void force_each_method(const Context& context) {
  const bool every_pair =
      std::getenv("CLFILTER_TEST_EFFORT") != nullptr || context.device().kind == DeviceKind::reference;
  for (const std::string& method : context.methods()) {
    if (method == "fused-volume-steps" && skips_fused_volume_steps(context)) continue;
    int taken = 0;
    for (const MethodJob& job : method_jobs()) {
      const Pipeline& pipeline = job.pipeline;
      const Shape& shape = job.shape;
      const RunOptions forcing{.method = method};
      if ((taken > 0 && !every_pair) ||
          !methods_in(pipeline.explain(context, shape, forcing)).contains(method))
        continue;
      const Image in = random_image(shape, ++taken);
      CHECK_MESSAGE(same(pipeline.run(context, in.view(), forcing), pipeline.run(reference(), in.view())),
                    to_string(pipeline.explain(context, shape, forcing)));
    }
    CHECK_MESSAGE(taken > 0, "no job here suits the method ", method);
  }
}

}  // namespace

TEST_CASE("every method in the tables gives the reference's bytes") {
  Alterations like_a_gpu{.like_a_gpu = true};
  for (const Context& context : {reference(), device(), altered_context(like_a_gpu)})
    force_each_method(context);
}

TEST_CASE("a method that a run avoids is taken only where no other can do the job") {
  const Shape shape{64, 64, 1, f32};
  const RunOptions avoiding{.method = "-compiled"};
  CHECK_FALSE(methods_in(Pipeline().erode(3).explain(device(), shape, avoiding)).contains("compiled"));
  CHECK(methods_in(Pipeline().correlate(random_kernel(3)).explain(device(), shape, avoiding))
            .contains("compiled"));
  CHECK(message_of([&] { return Pipeline().explain(device(), shape, {.method = "fast"}); }) ==
        Has{"unknown method 'fast'"});
}

TEST_CASE("an explanation touches no device, and lists the launches and the memory of the run") {
  std::atomic<int> calls = 0;
  Alterations counted{.like_a_gpu = true, .before_call = [&](std::size_t) { ++calls; }};
  const Context context = altered_context(counted);
  const Image in = random_image({300, 200, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(45)).median(3).abs();
  const Explanation explanation = pipeline.explain(context, in.shape());
  CHECK(calls == 0);
  CHECK(to_string(explanation) == Has{"not through-slices: the window is flat"});

  pipeline.run(context, in.view());
  const Statistics counts = context.statistics();
  CHECK(launches_in(explanation) == counted.launches);
  CHECK(explanation.programs == counts.programs_built + counts.programs_loaded);
  // The input, the plane between the box's passes, and its result. The pool's peak includes idle buffers.
  CHECK(explanation.passes.at(0).device_bytes == 3 * 200 * 1280);
  CHECK(explanation.passes.at(0).device_bytes <= counts.peak_memory);
}

TEST_CASE("an explanation has the bands of a run in little memory, and cuts very many iterations short") {
  const Context tight({.device = device().device().id, .max_memory = 200 << 10});
  const Image in = random_image({300, 200, 1, f32}, 1);
  const Pipeline blur = Pipeline().correlate(Kernel::box(3));
  Report report;
  blur.run(tight, in.view(), {.report = &report});
  CHECK(report.bands > 1);
  CHECK(blur.explain(tight, in.shape()).passes.at(0).bands == report.bands);
  CHECK(Pipeline().srad(100).explain(tight, in.shape()).has_more_passes);

  const Pipeline endless = Pipeline().stencil(Kernel::box(3), {.steps = std::int64_t{1} << 40});
  CHECK(to_string(endless.explain(device(), in.shape())) == Has{"more iterations"});
}

TEST_CASE("a list of several launches is kept, and runs again on other images") {
  Alterations like_a_gpu{.like_a_gpu = true};
  const Context context = altered_context(like_a_gpu);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(45)).erode_under(Footprint::disk(9));
  for (int seed = 1; seed <= 4; ++seed) {
    const Image in = random_image({100, 80, 1, f32}, seed);
    CHECK(same(context.download(pipeline.run(context, context.upload(in))), pipeline.run(reference(), in)));
  }
}

TEST_CASE("a run is lowered again if a built program allows only small groups") {
  Alterations limited{.like_a_gpu = true, .most_group = 32};
  const Image in = random_image({100, 80, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(3)).abs().median(3);
  CHECK(same(pipeline.run(altered_context(limited), in), pipeline.run(reference(), in)));
  CHECK(limited.largest_launched_group == 32);
}

}  // namespace clfilter::test
