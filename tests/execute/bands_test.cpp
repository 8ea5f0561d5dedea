#include "support/altered_backend.hpp"
#include "support/properties.hpp"

namespace clfilter::test {
namespace {

void check_in_bands(const Context& context, const Pipeline& pipeline, const Image& in, std::size_t budget) {
  const Context tight({.device = context.device().id, .max_memory = budget});
  Report report;
  CHECK(same(pipeline.run(tight, in, {.report = &report}), pipeline.run(reference(), in)));
  CHECK(report.bands > 1);
  CHECK(tight.statistics().peak_memory <= budget);
}

void add_random_step(Random& random, Pipeline& pipeline, const Shape& in) {
  const Shape shape = pipeline.output_shape(in);
  const Window window = random.window(6);
  const int steps = random.between(1, 15);
  const Border border = random.border(shape, window, 3 * steps);
  const std::array<std::function<void()>, 6> choices{
      [&] { pipeline.correlate(random.kernel(window).normalized(), {.border = border}); },
      [&] {
        pipeline.stencil(random_kernel(window),
                         {.steps = steps, .border = border, .anchor = random.anchor(window)});
      },
      [&] {
        pipeline.median(window, {border, random.anchor(window)});
      },
      [&] { pipeline.add(random_image(shape, 2)); },
      [&] {
        pipeline.srad(
            3, {.roi = Rect{shape.width / 3, shape.height / 3, (shape.width + 1) / 2, (shape.height + 1) / 2},
                .domain = Domain::exp});
      },
      [&] { pipeline.srad(steps, {.q0 = 0.3, .decay = 0.1, .domain = Domain::exp}); }};
  choices.at(random.between(0, choices.size() - 1))();
}

/// Each step's result is named by its place, and later steps go back to one or read one.
Pipeline random_branches(Random& random, const Shape& shape) {
  Pipeline pipeline;
  if (random.one_in(2)) pipeline.nodata({.value = 7, .fill = random.one_in(2)});
  for (int step = 0, count = random.between(2, 5); step < count; ++step) {
    const auto earlier = [&] {
      return step == 0 || random.one_in(3) ? "in" : std::to_string(random.between(0, step - 1));
    };
    const Border border = random.border(shape, 1000);
    const std::array<std::function<void()>, 10> choices{
        [&] {
          pipeline.add(Operand::named(earlier()), {0.5, -0.25});
        },
        [&] { pipeline.take(earlier()).correlate(Kernel::box(random.window(5)), {.border = border}); },
        [&] { pipeline.multiply(Operand::named(earlier())).abs().sqrt(); },
        [&] {
          pipeline.unsharp(0.6, 1, {border, Alpha::automatic});
        },
        [&] { pipeline.gradient(0.5, {border}); },
        [&] { pipeline.top_hat(random.window(4), {border}); },
        [&] { pipeline.median(random.window(3), {border}); },
        [&] { pipeline.lee(3, 2, {border}); },
        [&] { pipeline.rescale(); },
        [&] { pipeline.abs().srad(2, {.automatic_roi = random.one_in(2)}); }};
    choices.at(random.between(0, choices.size() - 1))();
    pipeline.keep_as(std::to_string(step));
  }
  return pipeline;
}

}  // namespace

TEST_CASE("random chains that branch give the same bytes in bands") {
  for_seeds(1, [](Random& random, const Context& context) {
    const Shape shape{static_cast<std::size_t>(random.between(100, 120)), 90, random.between(1, 2),
                      random.type()};
    check_in_bands(context, random_branches(random, shape), random_image(shape, 1), shape.bytes() + 9000);
  });
}

TEST_CASE("random chains give the same bytes in bands") {
  for_seeds(4, [](Random& random, const Context& context) {
    const bool long_row = random.one_in(4);
    const int channels = random.between(1, 4);
    const Shape shape{long_row ? 12000U : random.between(100, 150), long_row ? 1U : random.between(90, 120),
                      channels, random.type(), channels == 4};
    Pipeline pipeline;
    for (int count = random.between(1, 3); count > 0; --count) add_random_step(random, pipeline, shape);
    check_in_bands(context, pipeline, random_image(shape, 1), shape.bytes() / 2 + 8192);
  });
}

TEST_CASE("random chains on volumes give the same bytes in slabs") {
  for_seeds(2, [](Random& random, const Context& context) {
    const Shape shape{40, 36, random.one_in(4) ? 5 : 1, f32, false, 30, random.one_in(3) ? 2U : 1U};
    Pipeline pipeline;
    for (int count = random.between(1, 2); count > 0; --count) {
      const Window window = random.deep_window(3);
      const Border border = random.border(pipeline.output_shape(shape), window, 8);
      const int which = random.between(0, 4);
      if (which == 0) pipeline.stencil(random.kernel(window).normalized(), {.steps = 3, .border = border});
      if (which == 1) pipeline.correlate(random_kernel(window), {.border = border, .method = SumMethod::fft});
      if (which == 2) pipeline.erode(window, {border, random.anchor(window)});
      if (which == 3) pipeline.add(random_image(pipeline.output_shape(shape), 2));
      if (which == 4) pipeline.srad(2, {.roi = Rect{3, 4, 20, 20, 5, 12}, .domain = Domain::exp});
    }
    check_in_bands(context, pipeline, random_image(shape, 1), shape.bytes() * 3 / 2);
  });
}

TEST_CASE("a device gives the same bytes in bands") {
  const Image in = random_image({300, 200, 1, f32}, 1);
  const std::size_t budget = 100'000;
  for (const Border::Mode border : {Border::symmetric, Border::wrap, Border::valid, Border::keep}) {
    check_in_bands(device(), Pipeline().stencil(Kernel::box(3), {.steps = 40, .border = border}), in, budget);
  }
  check_in_bands(device(), Pipeline().srad(4).add(in).correlate(Kernel::box(3)), in, budget);
  check_in_bands(device(), Pipeline().matmul(random_image({150, 300, 1, f32}, 2)), in, budget);
  check_in_bands(device(), Pipeline().correlate(Kernel::ones({9, 1}), {.border = Border::wrap}),
                 random_image({100'000, 1, 1, f32}, 1), budget);
}

TEST_CASE("a large job overlaps its transfers in bands") {
  Alterations gpu{.like_a_gpu = true};
  const Image in = random_image({3000, 2500, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(3), {.border = Border::wrap});
  Report report;
  CHECK(same(pipeline.run(altered_context(gpu), in, {.report = &report}), pipeline.run(reference(), in)));
  CHECK(report.bands > 1);
}

TEST_CASE("the largest allocation, or one that fails, leads to smaller bands") {
  const Image in = random_image({400, 300}, 1);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(3));
  Alterations small{.change_info = [](DeviceInfo& info) { info.max_allocation = 30'000; }};
  Alterations failing{.before_call = [](std::size_t bytes) {
    if (bytes > 30'000) throw OutOfMemory("injected");
  }};
  for (Alterations* alterations : {&small, &failing})
    CHECK(same(pipeline.run(altered_context(*alterations), in), pipeline.run(reference(), in)));
}

std::size_t first_number_in(const std::string& message) {
  return std::stoul(message.substr(message.find_first_of("123456789")));
}

TEST_CASE("a job that cannot fit says how much memory would do") {
  const Image in = random_image({40, 30}, 1);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(3));
  const auto run_within = [&](std::size_t bytes) {
    return pipeline.run(Context({.device = "reference", .max_memory = bytes}), in);
  };
  const std::string message = message_of<OutOfMemory>([&] { return run_within(100); });
  CHECK(message == Has{"--max-memory"});
  const std::size_t needed = first_number_in(message);
  CHECK(same(run_within(needed), pipeline.run(reference(), in)));
}

TEST_CASE("a limit that barely holds the window gets a warning, and a roomier one does not") {
  const Image in = random_image({50, 40, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(31));
  const auto warnings_within = [&](std::size_t bytes) {
    std::string warnings;
    pipeline.run(Context({.device = "reference", .max_memory = bytes}), in,
                 {.warn = [&](const std::string& text) { warnings += text; }});
    return warnings;
  };
  const std::string message = message_of<OutOfMemory>([&] { return warnings_within(100); });
  const std::size_t needed = first_number_in(message);
  CHECK(warnings_within(needed) == Has{"--max-memory"});
  CHECK(warnings_within(2 * needed).empty());
}

TEST_CASE("a large median keeps to the launch budget, and can be cancelled within a row") {
  const Image in = random_image({400000, 1, 1, f32}, 1);
  const Image wide = random_image({6400, 4, 1, f32}, 1);
  const Window window{301, 2};
  Alterations watchdog{.change_info = [](DeviceInfo& info) { info.compute_units = 1; }, .launch_work = 1e6};
  CHECK(same(median(altered_context(watchdog), wide, window), median(reference(), wide, window)));
  CHECK(watchdog.launches >= 4);

  int polls = 0;
  // On one thread, because only the calling one reports.
  median(Context({.device = "reference", .threads = 1}), in, {601, 3}, {},
         {.progress = [&](double) { return ++polls > 0; }});
  CHECK(polls > 8);
}

TEST_CASE("long work is split into short launches") {
  Alterations watchdog{.change_info = [](DeviceInfo& info) { info.compute_units = 1; }, .launch_work = 1e5};
  const Image in = random_image({3000, 1500}, 1);
  CHECK(same(correlate(altered_context(watchdog), in, Kernel::box(3)),
             correlate(reference(), in, Kernel::box(3))));
  CHECK(watchdog.launches > 3);
}

}  // namespace clfilter::test
