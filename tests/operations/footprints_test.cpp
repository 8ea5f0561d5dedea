// Rank filters under footprints and large windows.

#include "support/altered_backend.hpp"
#include "support/properties.hpp"

namespace clfilter::test {
namespace {

/// Ones and zeros: a rectangle, a long row or column, a disk or noise.
Kernel random_mask(Random& random) {
  const int form = random.between(0, 4);
  const Window window = form == 0   ? Window(random.between(66, 700), 1)
                        : form == 1 ? Window(random.between(1, 2), random.between(66, 300))
                                    : Window(random.between(17, 38), random.between(16, 24));
  Values marks(static_cast<std::size_t>(window.width) * window.height, 1);
  for (int k = 1; k < std::ssize(marks); ++k) {
    if (form == 3) marks[k] = std::hypot(k % window.width - 9, k / window.width - 9) <= 9 ? 1 : 0;
    if (form == 4) marks[k] = random.between(0, 1);
  }
  return Kernel(window, marks).with_anchor(random.anchor(window));
}

Shape small_shape(Random& random) {
  Shape shape = random.common_shape();
  shape.height = std::min(shape.height, 600 / shape.width + 1);
  return shape;
}

}  // namespace

TEST_CASE("large windows and footprints give the percentile that sorting gives") {
  for_seeds_on_both_paths(16, [](Random& random, const Context& context) {
    const Kernel mask = random_mask(random);
    const Image in = random_image(small_shape(random), 1);
    const Border border = random.border(in.shape(), mask.size());
    const double percent = random.one_in(2) ? 50 : random.between(0, 100);
    const Pipeline pipeline = Pipeline().percentile(Footprint(mask), percent, {border});
    CHECK(values_of(run_guarded(random, context, pipeline, in, in.shape().type)) ==
          Exact(in).sorted_at(mask, border, percent));
  });
}

TEST_CASE("rectangles of bytes give the percentile that sorting gives") {
  for_seeds_on_both_paths(24, [](Random& random, const Context& context) {
    const Window window{random.between(16, 30), random.between(15, 20)};
    const Kernel mask = Kernel::ones(window).with_anchor(random.anchor(window));
    const auto width = static_cast<std::size_t>(random.between(16, random.one_in(4) ? 600 : 60));
    const Image in = random_image(
        random.one_in(2) ? Shape{width, 900 / width + 1, 3, u8} : Shape{width, 1500 / width, 1, i8}, 1);
    Border border = random.border(in.shape(), window);
    if (border.mode() == Border::zero) border = Border::constant(random.between(0, 127));
    const double percent = random.between(0, 100);
    CHECK(values_of(run_guarded(random, context, Pipeline().percentile(Footprint(mask), percent, {border}),
                                in, in.shape().type)) == Exact(in).sorted_at(mask, border, percent));
  });
}

TEST_CASE("a rectangle of bytes may have more pixels than 16 bits count") {
  const Kernel mask = Kernel::ones({259, 255});
  const Image in = random_image({17, 5, 1, u8}, 1);
  for (const double percent : {50.0, 99.9})
    CHECK(result(Pipeline().percentile(Footprint(mask), percent, {Border::wrap}), in) ==
          Exact(in).sorted_at(mask, Border::wrap, percent));
}

TEST_CASE("large windows and footprints give the extremes that sorting gives") {
  for_seeds_on_both_paths(20, [](Random& random, const Context& context) {
    const Kernel mask = random_mask(random);
    const Image in = random_image(small_shape(random), 2);
    const Border border = random.border(in.shape(), mask.size());
    const bool largest = in.shape().type == f32;
    const Pipeline pipeline = largest ? Pipeline().dilate_under(Footprint(mask), {border})
                                      : Pipeline().erode_under(Footprint(mask), {border});
    CHECK(values_of(run_guarded(random, context, pipeline, in, in.shape().type)) ==
          Exact(in).sorted_at(mask, border, largest ? 100 : 0));
  });
}

TEST_CASE("rectangles of every small side give the extremes that sorting gives") {
  int side = 0;
  for_seeds(37, [&](Random& random, const Context& context) {
    side = side % 37 + 1;
    const Window window =
        random.one_in(2) ? Window(side, random.between(1, 8)) : Window(random.between(1, 8), side);
    // Forced schedules, and a GPU's, have a program for each small size.
    const Context& runner = context.device().kind == DeviceKind::cpu || side > 15 ? context : reference();
    Shape shape = random.common_shape();
    if (random.one_in(5)) shape = {static_cast<std::size_t>(random.between(2100, 4200)), 2, 1, f32};
    const Image in = random_image(shape, 1);
    const Kernel mask = Kernel::ones(window).with_anchor(random.anchor(window));
    const Border border = random.border(shape, window);
    CHECK(values_of(run_guarded(random, runner, Pipeline().erode(window, {border, mask.anchor()}), in,
                                shape.type)) == Exact(in).sorted_at(mask, border, 0));
  });
}

TEST_CASE("large windows take lower tiles, or are refused, where a driver cuts loops short") {
  if (device().device().kind == DeviceKind::reference) return;
  Alterations alterations{.like_a_gpu = true, .most_loop_rounds = 20000};
  const Context context = altered_context(alterations);
  const Image in = random_image({9, 150, 1, u16}, 1);
  CHECK(same(median(context, in, 75), median(reference(), in, 75)));
  CHECK(message_of<Unsupported>([&] { return median(context, in, 201); }) == Has{"cuts long loops short"});
}

TEST_CASE("the named footprints have the pixels of their definitions") {
  CHECK(
      Footprint::disk(2) ==
      Footprint(Kernel{{0, 0, 1, 0, 0}, {0, 1, 1, 1, 0}, {1, 1, 1, 1, 1}, {0, 1, 1, 1, 0}, {0, 0, 1, 0, 0}}));
  CHECK(Footprint::disk(1.5) == Footprint(3, 3));
  CHECK(Footprint::disk(5).count() == 81);
  CHECK(Footprint::diamond(3).count() == 25);
  CHECK(Footprint::cross(3).count() == 13);
  CHECK(message_of([] { return Footprint(Kernel{{0, 0}}); }) == Has{"empty"});
  CHECK(message_of([] { return Pipeline().percentile(3, -1); }) == Has{"[0, 100]"});
}

TEST_CASE("an opening takes away what its footprint does not fit in, and a closing fills it") {
  const Image in = row_of(f32, {0, 0, 5, 0, 0, 7, 7, 0, 0, 0});
  CHECK(result(Pipeline().open({2, 1}), in) == Values{0, 0, 0, 0, 0, 7, 7, 0, 0, 0});
  CHECK(result(Pipeline().close({3, 1}), in) == Values{0, 0, 5, 5, 5, 7, 7, 0, 0, 0});
}

TEST_CASE("NaN ranks last under a large footprint too, and its extremes pass over it") {
  Values values(200, NAN);
  values[100] = -3;
  const Image in = row_of(f32, values);
  CHECK(result(Pipeline().erode({81, 1}), in)[60] == -3);
  CHECK(std::isnan(result(Pipeline().dilate({81, 1}), in)[59]));
  CHECK(result(Pipeline().percentile({81, 1}, 0), in)[60] == -3);
  CHECK(std::isnan(result(Pipeline().percentile({81, 1}, 2), in)[60]));
}

}  // namespace clfilter::test
