#include <future>

#include "support/properties.hpp"

namespace clfilter::test {

TEST_CASE("a chain rounds once") {
  const Image in = row_of(u8, {1, 3, 5, 255});
  CHECK(same(run(Pipeline().correlate(Kernel(1, {0.25})).correlate(Kernel(1, {4})), in), in));
}

TEST_CASE("between u8 and u16 full range maps to full range, and floats keep their value") {
  CHECK(result(Pipeline(), row_of(u8, {0, 1, 255}), {.type = u16}) == Values{0, 257, 65535});
  CHECK(result(Pipeline(), row_of(u16, {128, 129, 65535}), {.type = u8}) == Values{0, 1, 255});
  CHECK(result(Pipeline(), row_of(u8, {0, 7}), {.type = f32}) == Values{0, 7});
}

TEST_CASE("the output may be the input's own memory") {
  const Pipeline blur = Pipeline().correlate(Kernel::box(3));
  Image image = random_image({70, 50}, 1);
  const Image expected = run(blur, image);
  const DeviceImage resident = device().upload(image);
  blur.run_into(device(), image, image);
  blur.run_into(device(), resident, resident);
  CHECK(same(image, expected));
  CHECK(same(device().download(resident), expected));

  const Image doubled = run(Pipeline().add(image), image);
  Pipeline().add(resident).run_into(device(), resident, resident);
  CHECK(same(device().download(resident), doubled));
}

TEST_CASE("a view is filtered as an image of its own") {
  Image image = random_image({60, 50}, 1);
  const Rect area{7, 9, 31, 22};
  const Pipeline blur = Pipeline().correlate(Kernel::gaussian(2));
  Image expected = image;
  Pipeline().run_into(reference(), run(blur, Image(image.view().crop(area))), expected.view().crop(area));
  blur.run_into(device(), image.view().crop(area), image.view().crop(area));
  CHECK(same(image, expected));
}

TEST_CASE("an output of the wrong shape, or an image of another context, is refused") {
  Image out({4, 4});
  CHECK(message_of([&] {
          Pipeline().run_into(device(), random_image({5, 4}, 1), out);
        }) == Has{"5 x 4 x 1 u8, but the output is 4 x 4"});
  CHECK(message_of([&] {
          return Pipeline().run(Context({.device = "reference"}), reference().allocate({4, 4}));
        }) == Has{"another context"});
  CHECK(message_of([&] { return Pipeline().run(device(), out, {.schedule = "fast"}); }) ==
        Has{"unknown schedule 'fast'"});
}

TEST_CASE("progress rises to 1, and can cancel") {
  const Image in = random_image({30, 20, 1, f32}, 1);
  Values heard;
  srad(device(), in, 20, {}, {.progress = [&](double done) { return heard.push_back(done), true; }});
  CHECK(heard.size() > 20);
  CHECK(std::ranges::is_sorted(heard));
  CHECK(heard.back() == 1);
  int calls = 0;
  CHECK_THROWS_AS(srad(device(), in, 1'000'000'000, {}, {.progress = [&](double) { return ++calls < 5; }}),
                  Cancelled);
  CHECK(calls == 5);
}

TEST_CASE("a report has one upload, each stage, and one download") {
  Report report;
  Pipeline()
      .median(3)
      .correlate(Kernel::box(3))
      .run(device(), random_image({30, 20}, 1), {.report = &report});
  std::vector<std::string> names;
  for (const Report::Stage& stage : report.stages) names.push_back(stage.name);
  CHECK(names == std::vector<std::string>{"upload", "median", "correlate", "download"});
  CHECK(report.bands == 1);
}

TEST_CASE("weights that make an image clip get one warning") {
  std::vector<std::string> warnings;
  const RunOptions options{.warn = [&](const std::string& text) { warnings.push_back(text); }};
  const Image in = random_image({30, 20}, 1);
  for (const Kernel& harmless : {Kernel::box(3), Kernel::sobel_x(), Kernel::sharpen()})
    correlate(reference(), in, harmless, {}, options);
  CHECK(warnings.empty());
  correlate(reference(), in, Kernel::ones(3), {}, options);
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0] == Has{"sum to 9"});
  CHECK(warnings[0] == Has{"--normalize"});
}

TEST_CASE("threads may share a context and a pipeline, or have a context each") {
  const Pipeline pipeline = Pipeline().median(3).correlate(Kernel::box(3));
  const auto work = [&](unsigned thread) {
    const Context context = thread % 3 == 0 ? Context({.device = device().device().id}) : device();
    int right = 0;
    for (unsigned round = 0; round < 20; ++round) {
      const Image in = random_image({40 + thread, 30 + round % 3}, round);
      const Image out = round % 2 == 0 ? pipeline.run(context, in)
                                       : context.download(pipeline.run(context, context.upload(in)));
      right += same(out, pipeline.run(reference(), in)) ? 1 : 0;
    }
    return right;
  };
  std::vector<std::future<int>> threads;
  for (unsigned thread = 0; thread < 6; ++thread)
    threads.push_back(std::async(std::launch::async, work, thread));
  for (auto& thread : threads) CHECK(thread.get() == 20);
}

}  // namespace clfilter::test
