#include "context/engine.hpp"
#include "support/altered_backend.hpp"

namespace clfilter::test {

TEST_CASE("submitted runs keep their order without a wait between them") {
  const Image in = random_image({900, 700, 1, f32}, 1);
  const Pipeline blur = Pipeline().stencil(Kernel::box(3), {.steps = 12});
  const DeviceImage a = device().upload(in);
  const DeviceImage b = device().allocate(in.shape());
  std::vector<Submission> pending;
  for (int round = 0; round < 3; ++round) {
    pending.push_back(blur.submit(device(), a, b));
    pending.push_back(blur.submit(device(), b, a));
  }
  const Image doubled = device().download(add(device(), a, a));
  const Image expected = stencil(reference(), in, Kernel::box(3), {.steps = 72});
  CHECK(same(device().download(a), expected));
  CHECK(same(doubled, add(reference(), expected, expected)));
  for (const Submission& each : pending) {
    each.wait();
    CHECK(each.is_done());
  }
}

TEST_CASE("a submitted run follows only the last runs on its images, however many are under way") {
  const Image one = flat_image({4, 4, 1, f32}, 1);
  const DeviceImage a = device().upload(one);
  const DeviceImage b = device().upload(one);
  const Pipeline increment = Pipeline().correlate(Kernel{{1}}, {.offset = 1});
  std::vector<Submission> pending;
  for (int round = 0; round < 150; ++round) {
    pending.push_back(increment.submit(device(), a, b));
    pending.push_back(increment.submit(device(), b, a));
  }
  detail::Engine& engine = detail::Access::engine(device());
  CHECK(engine.in_flight.before({.written = detail::Access::plane(engine, b).buffer->identity()}).size() ==
        2);
  pending.back().wait();
  CHECK(pending.front().is_done());
  CHECK(values_of(device().download(a)) == Values(16, 301));
}

TEST_CASE("a run that is repeated takes the images that it is given") {
  const Shape shape{37, 20, 1, f32};
  const std::array pipelines{Pipeline().correlate(Kernel::gaussian(1, 5)),
                             Pipeline().correlate(Kernel::gaussian(2, 5)), Pipeline().median(3)};
  std::vector<Image> expected;
  std::vector<DeviceImage> images;
  images.reserve(3);
  for (int k = 0; k < 3; ++k)
    images.push_back(device().upload(expected.emplace_back(random_image(shape, k))));
  for (std::size_t round = 0; round < 27; ++round) {
    const std::size_t from = round % 3;
    const std::size_t to = round / 3 % 3;
    const Pipeline& pipeline = pipelines.at(round / 2 % 3);
    pipeline.run_into(device(), images[from], images[to]);
    expected[to] = pipeline.run(reference(), expected[from]);
    CHECK(same(device().download(images[to]), expected[to]));
  }
}

TEST_CASE("a run that is repeated takes the second image that it is given, which may be the first") {
  const Shape shape{37, 20, 1, f32};
  const std::array on_host{random_image(shape, 1), random_image(shape, 2), random_image(shape, 3)};
  const std::array images{device().upload(on_host[0]), device().upload(on_host[1]),
                          device().upload(on_host[2])};
  for (std::size_t round = 0; round < 9; ++round) {
    const std::size_t first = round % 3;
    const std::size_t second = round / 3;
    const DeviceImage result =
        Pipeline().median(3).subtract(images.at(second)).run(device(), images.at(first));
    CHECK(same(device().download(result),
               Pipeline().median(3).subtract(on_host.at(second)).run(reference(), on_host.at(first))));
  }
}

TEST_CASE("a submitted run that fails says so, to all that wait for its result") {
  bool failing = false;
  Alterations faulty{.before_call = [&](std::size_t) {
    if (std::exchange(failing, false)) throw DeviceError("injected");
  }};
  const Context context = altered_context(faulty);
  const DeviceImage in = context.upload(random_image({9, 9}, 1));
  const DeviceImage out = context.allocate(in.shape());
  const Submission submitted = Pipeline().median(3).submit(context, in, out);
  failing = true;
  CHECK_THROWS_AS(context.download(out), DeviceError);
  CHECK_THROWS_AS(submitted.wait(), DeviceError);
  CHECK(same(context.download(median(context, in, 3)), median(reference(), context.download(in), 3)));
}

}  // namespace clfilter::test
