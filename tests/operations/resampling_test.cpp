#include "support/properties.hpp"

namespace clfilter::test {
namespace {

/// Wide enough for a work-item to go through several pieces of a row, and now and then flatter than a vector.
Image wide_image(Random& random) {
  const bool is_colour = random.one_in(2);
  const auto width = static_cast<std::size_t>(random.between(1, 900));
  const auto height = static_cast<std::size_t>(random.between(1, 70));
  return random_image({width, height, is_colour ? 3 : 1, is_colour ? u8 : f32}, random.between(1, 99));
}

}  // namespace

TEST_CASE("a resize has the reference's bytes at any size, and those of one axis after the other") {
  for_seeds(24, [](Random& random, const Context& context) {
    const Image in = wide_image(random);
    const int width = random.between(1, 1200);
    const int height = random.between(1, static_cast<int>(in.shape().height));
    const auto resized = [](Pipeline steps, auto columns, auto rows) {
      return steps.apply("resize", {{"size", words(columns, "x", rows)}});
    };
    const Image both = run_guarded(random, context, resized({}, width, height), in, in.shape().type);
    CHECK(same(both, resized(resized({}, in.shape().width, height), width, height).run(reference(), in)));
    const Context tight({.device = "reference", .max_memory = 400000});
    CHECK(same(both, resized({}, width, height).run(tight, in)));
  });
}

TEST_CASE("a cubic resize of two pixels a side has a negative weight, under which infinities cancel") {
  const Image in = flat_image({2, 2, 1, f32}, INFINITY);
  for_seeds_on_both_paths(1, [&](Random& random, const Context& context) {
    CHECK(std::isnan(
        values_of(run_guarded(random, context, Pipeline().apply("resize", {{"size", "4x4"}}), in, f32))[0]));
  });
}

TEST_CASE("an affine map has the reference's bytes, also where it mirrors the image or leaves it") {
  for_seeds(24, [](Random& random, const Context& context) {
    const Image in = wide_image(random);
    const double step = random.between(30, 190) * (random.one_in(3) ? -0.01 : 0.01);
    const double start =
        (step < 0 ? static_cast<double>(in.shape().width) : 0) + random.between(-99, 99) * 0.7;
    const double shear = random.one_in(2) ? 0 : 0.03;
    const std::array borders{"zero", "clamp", "wrap", "reflect101"};
    const Pipeline steps = Pipeline().apply(
        "affine", {{"matrix", words(step, " ", shear, " ", start, "; ", -shear, " 1.3 -2.2")},
                   {"interpolation", "linear"},
                   {"border", borders.at(random.between(0, 3))}});
    run_guarded(random, context, steps, in, in.shape().type);
  });
}

}  // namespace clfilter::test
