// Long images of a single row or column, which have plans of their own.

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

Shape long_line(Random& random) {
  const auto length = static_cast<std::size_t>(random.between(4096, 4200));
  Shape shape = random.one_in(2) ? Shape{1, length, 1, f32} : Shape{1, length, 3, u8};
  if (random.one_in(3)) std::swap(shape.width, shape.height);
  if (random.one_in(4)) shape.frames = 2;
  return shape;
}

/// Few sizes, so that the builds are few.
Window window_on(Random& random, const Shape& shape) {
  const int along = random.one_in(2) ? 4 : 21;
  const int across = random.between(1, 4);
  return shape.width == 1 ? Window(across, along) : Window(along, across);
}

}  // namespace

TEST_CASE("sums on a long row or column agree with a naive loop") {
  for_seeds(4, [](Random& random, const Context& context) {
    const Shape shape = long_line(random);
    const Window window = window_on(random, shape);
    const Kernel kernel = (random.one_in(3)   ? random.kernel(window).with_scale(0.02)
                           : random.one_in(2) ? Kernel::box(window)
                                              : Kernel::gaussian(2, window))
                              .with_anchor(random.anchor(window));
    const Image in = random_image(shape, 1);
    const Border border = random.one_in(5) ? Border::zero : random.border(shape, window);
    check_close(run_guarded(random, context, Pipeline().correlate(kernel, {border}), in, shape.type),
                Exact(in).weighted(kernel, border), 0.05);
  });
}

TEST_CASE("ranks on a long row or column agree with sorting") {
  for_seeds(4, [](Random& random, const Context& context) {
    const Shape shape = long_line(random);
    const Window window = window_on(random, shape);
    Values pixels(static_cast<std::size_t>(window.width) * window.height, 1);
    if (random.one_in(2)) {
      for (double& pixel : std::span(pixels).subspan(1)) pixel = random.between(0, 1);
    }
    const Kernel mask = Kernel(window, pixels).with_anchor(random.anchor(window));
    const Image in = random_image(shape, 1);
    const Border border = random.border(shape, window);
    const double percent = random.one_in(3) ? 0 : random.between(1, 100);
    const Footprint footprint(mask);
    const Pipeline pipeline = percent == 0 ? Pipeline().erode_under(footprint, {border})
                                           : Pipeline().percentile(footprint, percent, {border});
    CHECK(values_of(run_guarded(random, context, pipeline, in, shape.type)) ==
          Exact(in).sorted_at(mask, border, percent));
  });
}

TEST_CASE("a rank on a long row counts each sample as often as the footprint sees it, in every type") {
  for_seeds(3, [](Random& random, const Context& context) {
    const SampleType type =
        std::array{u8, SampleType::i16, SampleType::u32, SampleType::i32, f32, f64}.at(random.between(0, 5));
    if (type == f64 && !context.device().fp64) return;
    // Narrower and wider than a key has bits.
    const Window window(random.one_in(2) ? 7 : 66, 13);
    Values pixels(static_cast<std::size_t>(window.width) * window.height);
    for (double& pixel : pixels) pixel = random.one_in(20) ? 0 : 1;
    const Kernel mask = Kernel(window, pixels).with_anchor(random.anchor(window));
    const Image in = random_image({4101, 1, 1, type}, 1);
    const Border border = random.border(in.shape(), window);
    // Only the least and the greatest ranks are not all a border's constant.
    const double percent = border.mode() == Border::zero ? 96 : random.between(1, 100);
    CHECK(values_of(run_guarded(random, context, Pipeline().percentile(Footprint(mask), percent, {border}),
                                in, type)) == Exact(in).sorted_at(mask, border, percent));
  });
}

TEST_CASE("on a long column, infinities and missing samples do what they do on a short one") {
  for_seeds(4, [](Random& random, const Context& context) {
    Image in = random_image({1, 4100, 1, f32}, 1);
    in.row<float>(10)[0] = INFINITY;
    in.row<float>(30)[0] = NAN;
    const Window window{3, 4};
    const Kernel kernel = random.one_in(3)   ? Kernel::sobel_x()
                          : random.one_in(2) ? Kernel::box(window)
                                             : random.kernel(window);
    const Border border = random.one_in(3) ? Border::zero : random.border(in.shape(), window);
    Pipeline pipeline;
    if (random.one_in(2)) pipeline.nodata({NAN});
    pipeline.correlate(kernel, {border});
    const Values got = values_of(run_guarded(random, context, pipeline, in, f32));
    const Values expected = values_of(pipeline.run(reference(), ConstView(in).crop({0, 0, 1, 60})));
    for (std::size_t y = border.mode() == Border::wrap ? 3 : 0; y < 50; ++y) {
      CAPTURE(y);
      const bool are_both_nan = std::isnan(got[y]) && std::isnan(expected[y]);
      CHECK((are_both_nan || got[y] == expected[y] || std::abs(got[y] - expected[y]) < 1e-3));
    }
  });
}

TEST_CASE("a long column gives the same bytes in bands, and takes no more memory than its samples") {
  const Image in = random_image({1, 50000, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().unsharp(1).median(3).stencil(Kernel::box(3), {.steps = 3});
  const Image whole = run(pipeline, in);
  CHECK(same(pipeline.run(Context({.device = device().device().id, .max_memory = 500000}), in), whole));

  const Context context({.device = device().device().id});
  const DeviceImage resident = context.upload(in);
  CHECK(context.statistics().peak_memory < 2 * in.shape().bytes());
  CHECK(same(context.download(pipeline.run(context, resident)), whole));
}

}  // namespace clfilter::test
