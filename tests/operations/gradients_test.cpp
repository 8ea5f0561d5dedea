#include <numeric>

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

double inner_product_of(const Image& a, const Image& b) {
  const Values first = values_of(a);
  const Values second = values_of(b);
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

}  // namespace

// For each of these steps f, scaling x scales f(x). So f(x) . g equals x . (the gradient of x from g).
TEST_CASE("a gradient is the transpose of its steps, at every border") {
  for_seeds(3, [](Random& random, const Context& context) {
    const Shape shape = random.one_in(3) ? random.volume(f32) : random.shape(f32, random.between(1, 2));
    const Window window = shape.is_volume() ? random.deep_window(4) : random.window(6);
    const Border any = random.border(shape, window);
    const Border border = any.mode() == Border::zero ? Border::zero : any;
    const RankOptions options{border, random.anchor(window)};
    const Pipeline steps =
        std::array{Pipeline().correlate(random.kernel(window).with_offset(0).with_anchor(*options.anchor),
                                        {.border = border}),
                   Pipeline().erode(window, options), Pipeline().median(window, options),
                   Pipeline().apply("resize", {{"size", random.one_in(2) ? "60%" : "150%"}})}
            .at(random.between(0, 3));
    const Image in = random_image(shape, 1);
    const Image out = steps.run(reference(), in);
    const Image gradient = random_image(out.shape(), 2);
    const Image back = run_guarded(random, context, steps.backward(gradient), in, f32);
    const double size = std::sqrt(inner_product_of(out, out) * inner_product_of(gradient, gradient));
    CHECK(std::abs(inner_product_of(out, gradient) - inner_product_of(in, back)) <= 1e-4 * (size + 1));
  });
}

TEST_CASE("a batch that does not fit in memory has the same gradient") {
  const Image in = random_image({.width = 40, .height = 30, .type = f32, .frames = 24}, 1);
  const Pipeline backward =
      Pipeline().correlate(Kernel::box(3)).dilate(3).backward(random_image(in.shape(), 2));
  CHECK(same(backward.run(Context({.device = "reference", .max_memory = 200000}), in),
             backward.run(reference(), in)));
}

TEST_CASE("placeholders take images later, and a step without a gradient says so") {
  const Image in = random_image({9, 7, 1, f32}, 1);
  const Pipeline squared = Pipeline().apply("multiply", {{"factor", Operand::placeholder(in.shape())}});
  CHECK(same(squared.with_images(std::array{Operand(in)}).run(reference(), in),
             Pipeline().calc("x * x").run(reference(), in)));
  CHECK(message_of([&] { return squared.with_images({}); }) == Has{"no image of its shape"});
  CHECK(message_of([&] { return Pipeline().srad(2).backward(in).run(reference(), in); }) ==
        Has{"srad has no gradient"});
}

}  // namespace clfilter::test
