#include <future>

#include "support/altered_backend.hpp"

namespace clfilter::test {

TEST_CASE("a callback may use the context of the run that calls it") {
  const Image in = random_image({700, 700, 1, f32}, 1);
  const Image other = flat_image(in.shape(), 1000);
  const Pipeline blur = Pipeline().stencil(Kernel::box(3), {.steps = 60});
  const Pipeline brief = Pipeline().stencil(Kernel::box(3), {.steps = 3});
  const Image expected = blur.run(reference(), in);
  const Image expected_inside = brief.run(reference(), other);
  const RunOptions nested{
      .progress = [&](double) { return same(brief.run(device(), other), expected_inside); }};
  CHECK(same(blur.run(device(), in, nested), expected));
  CHECK(same(device().download(blur.run(device(), device().upload(in), nested)), expected));
}

TEST_CASE("threads that share max_memory wait for one another, and get the bands that they would get alone") {
  constexpr std::size_t budget = 100'000;
  const Context tight({.device = device().device().id, .max_memory = budget});
  const Image in = random_image({300, 200, 1, f32}, 1);
  const Pipeline blur = Pipeline().stencil(Kernel::box(3), {.steps = 8});
  const Image expected = blur.run(reference(), in);
  const auto count_bands = [&] {
    Report report;
    return same(blur.run(tight, in, {.report = &report}), expected) ? report.bands : 0;
  };
  const std::size_t alone = count_bands();
  std::array<std::future<std::size_t>, 6> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, count_bands);
  for (auto& thread : threads) CHECK(thread.get() == alone);
  CHECK(alone > 1);
  CHECK(tight.statistics().peak_memory <= budget);
}

TEST_CASE("a streamed run reserves memory for its strips, and leaves the rest to other threads") {
  const Context shared({.device = "reference", .max_memory = 200 << 20});
  const Image small = random_image({500, 500, 1, u8}, 1);
  struct Tall final : RowSource {
    Shape shape() const override { return {4096, 1 << 20, 1, u8}; }
    void read(View) override { on_reading(); }
    std::function<void()> on_reading;
  } source;
  struct Nowhere final : RowSink {
    void begin(const Shape&) override {}
    void write(ConstView) override {}
  } sink;
  // The other thread gives up if it has to wait for long.
  int polls = 0;
  const RunOptions impatient{.progress = [&](double done) { return done > 0 || ++polls < 40; }};
  source.on_reading = [&] {
    std::async(std::launch::async, [&] { Pipeline().abs().run(shared, small, impatient); }).get();
    throw InvalidArgument("the other thread has had its turn");
  };
  CHECK(message_of([&] { Pipeline().abs().run_rows(shared, source, sink); }) == Has{"its turn"});
}

TEST_CASE("a run that waits for memory can be cancelled") {
  const Context tight({.device = "reference", .max_memory = 100'000});
  const Image in = random_image({300, 200, 1, f32}, 1);
  int polls = 0;
  const auto wait_in_vain = [&] {
    median(tight, in, 3, {}, {.progress = [&](double) { return ++polls < 2; }});
  };
  const auto start_another = [&](double) {
    if (polls == 0) CHECK_THROWS_AS(std::async(std::launch::async, wait_in_vain).get(), Cancelled);
    return true;
  };
  median(tight, in, 3, {}, {.progress = start_another});
  CHECK(polls == 2);
}

TEST_CASE("no two buffers lie over the same host memory") {
  Alterations counting;
  const Context context = altered_context(counting);
  const Image in = random_image({64, 40, 1, f32}, 1);
  const ConstView upper = in.view().crop({0, 0, 64, 30});
  for (const ConstView& second : {upper, in.view().crop({0, 10, 64, 30})}) {
    for (const Pipeline& pipeline : {Pipeline().add(second), Pipeline().median(3).add(second)}) {
      counting.wraps = 0;
      CHECK(same(pipeline.run(context, upper), pipeline.run(reference(), Image(upper))));
      CHECK(counting.wraps ==
            (context.device().kind == DeviceKind::cpu ? 2 : 0));  // The input, and the output.
    }
  }
}

TEST_CASE("when memory runs out for good, the driver's own words are kept") {
  Alterations full{.before_call = [](std::size_t bytes) {
    if (bytes > 0) throw OutOfMemory("error -4 from the driver");
  }};
  CHECK(message_of<OutOfMemory>([&] {
          return median(altered_context(full), random_image({90, 90}, 1), 3);
        }) == Has{"error -4 from the driver"});
}

}  // namespace clfilter::test
