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
  const int across = random.between(1, 3);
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
    const Border border = random.border(shape, window);
    check_close(run_guarded(random, context, Pipeline().correlate(kernel, {border}), in, shape.type),
                Exact(in).weighted(kernel, border), 0.05);
  });
}

TEST_CASE("ranks on a long row or column agree with sorting") {
  for_seeds(4, [](Random& random, const Context& context) {
    const Shape shape = long_line(random);
    const Window window = window_on(random, shape);
    const Kernel mask = Kernel::ones(window).with_anchor(random.anchor(window));
    const Image in = random_image(shape, 1);
    const Border border = random.border(shape, window);
    const double percent = random.one_in(3) ? 0 : random.between(1, 100);
    const Footprint footprint(mask);
    const Pipeline pipeline = percent == 0 ? Pipeline().erode(window, {border, mask.anchor()})
                                           : Pipeline().percentile(footprint, percent, {border});
    CHECK(values_of(run_guarded(random, context, pipeline, in, shape.type)) ==
          Exact(in).sorted_at(mask, border, percent));
  });
}

TEST_CASE("a long column gives the same bytes in bands, and takes no more memory than its samples") {
  const Image in = random_image({1, 50000, 1, f32}, 1);
  const Pipeline pipeline = Pipeline().unsharp(1).median(3).stencil(Kernel::box(3), {.steps = 3});
  const Image whole = run(pipeline, in);
  CHECK(same(pipeline.run(Context({.max_memory = 500000}), in), whole));

  const Context context;
  const DeviceImage resident = context.upload(in);
  CHECK(context.statistics().peak_memory < 2 * in.shape().bytes());
  CHECK(same(context.download(pipeline.run(context, resident)), whole));
}

}  // namespace clfilter::test
