// Colour under an alpha of 0 never reaches a visible pixel.

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

/// Random bytes, of which about a third of the pixels are hidden and have this colour.
Image with_hidden(int channels, double colour) {
  const Shape shape{13, 9, channels, u8, true};
  Values values = values_of(random_image(shape, 1));
  for (auto pixel = values.begin(); pixel != values.end(); pixel += channels) {
    if (pixel[channels - 1] >= 85) continue;
    std::fill_n(pixel, channels - 1, colour);
    pixel[channels - 1] = 0;
  }
  return image_of(shape, values);
}

/// With 0 for the colours that nobody sees.
Values visible(const Image& image) {
  const int channels = image.shape().channels;
  Values values = values_of(image);
  for (auto pixel = values.begin(); pixel != values.end(); pixel += channels) {
    if (pixel[channels - 1] == 0) std::fill_n(pixel, channels, 0);
  }
  return values;
}

/// What a step gives that knows no alpha, on an image whose hidden pixels have the colour of the one at
/// `centre`.
Values as_if_centre(const Pipeline& step, const Image& image, std::size_t centre) {
  Shape colours = image.shape();
  const std::size_t channels = colours.channels--;
  colours.alpha = false;
  const Values all = values_of(image);
  Values replaced;
  for (std::size_t pixel = 0; pixel < all.size(); pixel += channels) {
    const auto first =
        all.begin() + static_cast<std::ptrdiff_t>(all[pixel + channels - 1] == 0 ? centre * channels : pixel);
    replaced.insert(replaced.end(), first, first + colours.channels);
  }
  const Image result = step.run(reference(), image_of(colours, replaced));
  return values_of(result.view().crop({centre % colours.width, centre / colours.width, 1, 1}));
}

std::vector<Pipeline> steps_that_count_the_centre() {
  return {Pipeline().correlate(Kernel::sharpen(), {.offset = 3}),
          Pipeline().correlate(Kernel::sobel_x(), {.border = Border::constant(40)}),
          Pipeline().gradient(0),
          Pipeline().median(3),
          Pipeline().percentile(Footprint::cross(2), 80),
          Pipeline().dilate(3),
          Pipeline().erode(3, {.alpha = Alpha::keep}),
          Pipeline().bilateral(0.5, 50),
          Pipeline().lee(3, 9)};
}

}  // namespace

TEST_CASE("a mean weights colour by alpha") {
  const Image in = image_of({3, 1, 4, u8, true}, {255, 0, 0, 255, 255, 0, 0, 255, 0, 255, 0, 0});
  const auto middle = [&](const CorrelateOptions& options) {
    const Image out = run(Pipeline().correlate(Kernel::box({3, 1}), options), in);
    return values_of(out.view().crop({options.border.mode() == Border::valid ? 0U : 1U, 0, 1, 1}));
  };
  CHECK(middle({}) == Values{255, 0, 0, 170});
  CHECK(middle({.alpha = Alpha::separate}) == Values{170, 85, 0, 170});
  CHECK(middle({.alpha = Alpha::keep}) == Values{255, 0, 0, 255});
  CHECK(middle({.border = Border::valid, .anchor = Anchor{2, 0}, .alpha = Alpha::keep}) ==
        Values{0, 255, 0, 0});
  CHECK(middle({.scale = 0.5}) == Values{128, 0, 0, 255});
  CHECK(result(Pipeline().correlate(Kernel::box({3, 1})), image_of({1, 1, 4, u8, true}, {9, 9, 9, 0})) ==
        Values{0, 0, 0, 0});
}

TEST_CASE("where colour is not weighted by alpha, a hidden pixel counts as the centre") {
  for (const int channels : {4, 5}) {
    const Image in = with_hidden(channels, 200);
    const Values given = values_of(in);
    for (const Pipeline& step : steps_that_count_the_centre()) {
      const Values got = result(step, in);
      for (std::size_t pixel = 0; pixel < given.size() / channels; ++pixel) {
        if (given[(pixel + 1) * channels - 1] == 0) continue;
        const auto first = got.begin() + static_cast<std::ptrdiff_t>(pixel * channels);
        REQUIRE(Values(first, first + channels - 1) == as_if_centre(step, in, pixel));
      }
    }
  }
}

TEST_CASE("no step lets a hidden colour show") {
  std::vector<Pipeline> steps = steps_that_count_the_centre();
  steps.insert(
      steps.end(),
      {Pipeline().correlate(Kernel::gaussian(1)), Pipeline().stencil(Kernel::sharpen(), {.steps = 2}),
       Pipeline().correlate(Kernel::box(3), {.border = Border::ignore}), Pipeline().close(3),
       Pipeline().top_hat(3), Pipeline().unsharp(1), Pipeline().dog(0.5, 1), Pipeline().srad(2),
       Pipeline().frost(3), Pipeline().multiply(0.5).rescale(),
       Pipeline().nodata({7}).correlate(Kernel::box(3)), Pipeline().nodata({7}).correlate(Kernel::sharpen()),
       Pipeline().nodata({7}).median(3), Pipeline().dilate(3).add(Operand::named("in"), {0.5, 0.5}),
       Pipeline().dilate(3).divide(Operand::named("in"))});
  for (const int channels : {2, 3, 4, 6}) {
    for (const Pipeline& step : steps) {
      INFO(channels, " channels, step ", &step - steps.data());
      CHECK(visible(step.run(reference(), with_hidden(channels, 0))) ==
            visible(step.run(reference(), with_hidden(channels, 255))));
    }
  }
}

TEST_CASE("an opaque picture gives the colours of one without alpha") {
  const Image plain = random_image({13, 9, 1, u8}, 1);
  Values values;
  for (const double grey : values_of(plain)) values.insert(values.end(), {grey, 255});
  std::vector<Pipeline> steps = steps_that_count_the_centre();
  steps.insert(steps.end(),
               {Pipeline().srad(3), Pipeline().top_hat(3), Pipeline().lee(3, 9, {.border = Border::zero})});
  for (const Pipeline& step : steps) {
    const Values got = values_of(step.run(reference(), image_of({13, 9, 2, u8, true}, values)));
    Values expected;
    for (const double grey : values_of(step.run(reference(), plain)))
      expected.insert(expected.end(), {grey, 255});
    CHECK(got == expected);
  }
}

TEST_CASE("arithmetic keeps the alpha of the first image") {
  const Image in = image_of({2, 1, 2, u8, true}, {90, 255, 30, 100});
  CHECK(result(Pipeline().add(Operand::named("in"), {1, -1}), in) == Values{0, 255, 0, 100});
  CHECK(result(Pipeline().add(Operand::named("in"), {1, -1, Alpha::separate}), in) == Values{0, 0, 0, 0});
  CHECK(result(Pipeline().multiply(2).abs(), image_of({1, 1, 5, u8, true}, {1, 2, 3, 4, 5})) ==
        Values{2, 4, 6, 8, 5});
}

TEST_CASE("a change of type keeps opaque opaque") {
  const Image floats = image_of({1, 1, 2, f32, true}, {0.5, 1});
  CHECK(result(Pipeline().rescale(0, 1), floats, {.type = u8}) == Values{128, 255});
  CHECK(result(Pipeline().apply("rescale", {{"range", "0,1"}, {"alpha", "separate"}}), floats,
               {.type = u8}) == Values{128, 255});
  const Image bytes = image_of({1, 1, 2, u8, true}, {100, 255});
  CHECK(result(Pipeline(), bytes, {.type = f32}) == Values{100, 1});
  CHECK(result(Pipeline().median(3), bytes, {.type = u16}) == Values{25700, 65535});
  CHECK(result(Pipeline().nodata({255}), bytes, {.type = i16}) == Values{100, 32767});
}

}  // namespace clfilter::test
