// What an image's samples mean holds after any chain: its calibration, its missing samples, its masks and
// classes.

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

Image calibrated(const Values& samples, double scale, double offset) {
  Image image = row_of(u16, samples);
  image.metadata().calibration = {{scale, offset, "m"}};
  return image;
}

Values physical_values(const Image& image) {
  const std::vector<Calibration>& all = image.metadata().calibration;
  const Calibration calibration = all.empty() ? Calibration{} : all[0];
  Values values = values_of(image);
  for (double& value : values) value = value * calibration.scale + calibration.offset;
  return values;
}

Image with_nodata(Image image, double nodata) { return image.metadata().nodata = nodata, image; }

std::string warnings_from(const Pipeline& pipeline, const Image& in, std::optional<SampleType> type = {}) {
  std::string all;
  pipeline.run(reference(), in, {.type = type, .warn = [&](const Message& warning) { all += warning; }});
  return all;
}

}  // namespace

TEST_CASE("a calibrated image gives what its physical values would") {
  const Values samples{100, 140, 90, 300, 120, 110, 260};
  const Values others{50, 60, 80, 75, 90, 55, 70};
  const auto steps = [](const Image& other) {
    return std::vector{
        Pipeline().median(3),
        Pipeline().correlate(Kernel{{1, 2, 4}}),
        Pipeline().correlate(Kernel{{-1, 0, 1}}),
        Pipeline().stencil(Kernel{{0.5, 0.2, 0.4}}, {.steps = 5}),
        Pipeline().gradient(1),
        Pipeline().top_hat(3),
        Pipeline().dog(1, 2).abs(),
        Pipeline().unsharp(1),
        Pipeline().multiply(-3).abs().sqrt(),
        Pipeline().divide(4),
        Pipeline().add(other, {2, -1}),
        Pipeline().multiply(other),
        Pipeline().divide(other),
        Pipeline().add(other).keep_as("sum").take("in").add(other, {1, -1}).divide(Operand::named("sum"))};
  };
  const Image plain_other = row_of(u16, others);
  for (const Image& in : {calibrated(samples, 0.1, -5), calibrated(samples, 2, 0), row_of(u16, samples)}) {
    for (const Image& other : {calibrated(others, 0.1, -2), calibrated(others, 0.25, 0), plain_other}) {
      const Image physical_other = row_of(f64, physical_values(other));
      const std::vector<Pipeline> on_samples = steps(other);
      const std::vector<Pipeline> on_values = steps(physical_other);
      for (std::size_t k = 0; k < on_samples.size(); ++k) {
        INFO("step ", k);
        const Values got = physical_values(on_samples[k].run(reference(), in, {.type = f64}));
        const Values expected = values_of(on_values[k].run(reference(), row_of(f64, physical_values(in))));
        for (std::size_t x = 0; x < got.size(); ++x)
          CHECK(got[x] == doctest::Approx(expected[x]).epsilon(1e-9));
      }
    }
  }
  CHECK(Pipeline()
            .threshold(100)
            .run(reference(), calibrated(samples, 0.1, -5))
            .metadata()
            .calibration.empty());
  CHECK(physical_values(Pipeline()
                            .threshold(130)
                            .multiply(Operand::named("in"))
                            .run(reference(), calibrated({100, 200}, 0.5, -5))) == Values{0, 95});
}

TEST_CASE("a mask is 0 or 1 as a factor, and elsewhere full scale") {
  const Image in = row_of(u8, {100, 250});
  const Operand input = Operand::named("in");
  const Pipeline mask = Pipeline().threshold(150);
  CHECK(result(mask, in) == Values{0, 255});
  CHECK(result(Pipeline(mask).multiply(input), in) == Values{0, 250});
  CHECK(result(Pipeline(mask).multiply(input), in, {.type = u16}) == Values{0, 250 * 257});
  CHECK(result(Pipeline(mask).dilate(1).keep_as("m").take("in").multiply(Operand::named("m")), in) ==
        Values{0, 250});
  CHECK(result(Pipeline(mask).correlate(Kernel{{0.5, 0.5}}).multiply(input), in) == Values{0, 125});
  CHECK(result(Pipeline(mask).correlate(Kernel{{-1}}, {.offset = 255}).multiply(input), in) ==
        Values{100, 0});
  CHECK(result(Pipeline(mask).keep_as("m").multiply(Operand::named("m")), in) == Values{0, 255});
  CHECK(result(Pipeline(mask).divide(255).multiply(input), in) == Values{0, 250});
  CHECK(result(Pipeline(mask).multiply(7), in) == Values{0, 7});
}

TEST_CASE("a valid result is never the no-data value") {
  const Pipeline darken = Pipeline().correlate(Kernel{{1}}, {.offset = -50});
  CHECK(result(Pipeline(darken).nodata({0}), row_of(u8, {0, 20, 50, 90})) == Values{0, 1, 1, 40});
  CHECK(result(Pipeline().multiply(2).nodata({255}), row_of(u8, {255, 200, 3})) == Values{255, 254, 6});
  CHECK(result(Pipeline().divide(4).nodata({5}), row_of(i16, {5, 19, 21})) == Values{5, 4, 6});
  CHECK(result(Pipeline(darken).nodata({.value = 0, .out_value = 255}), row_of(u8, {0, 20})) ==
        Values{255, 0});
  const Values floats = result(Pipeline(darken).nodata({-9999}), row_of(f32, {-9999, -9949}));
  CHECK((floats[0] == -9999 && floats[1] != -9999 && std::abs(floats[1] + 9999) < 0.02));
  CHECK(message_of([] {
          Pipeline().nodata({.value = 0, .out_value = -1}).output_shape({1, 1});
        }) == Has{"u8 cannot hold -1"});

  const Image map = with_nodata(row_of(u8, {0, 100, 100, 250}), 0);
  const Image mask = Pipeline().threshold(150).run(device(), map);
  CHECK((values_of(mask) == Values{127, 0, 0, 255} && mask.metadata().nodata == 127));
  const Image hat = Pipeline().top_hat(3).run(device(), map);
  CHECK((values_of(hat) == Values{255, 0, 0, 150} && hat.metadata().nodata == 255));
}

TEST_CASE("each image has its own missing samples") {
  const Image first = with_nodata(row_of(f32, {-9999, 5, 7}), -9999);
  const Image second = with_nodata(row_of(i16, {1, 5, -9999}), 5);
  CHECK(values_of(Pipeline().add(second).run(device(), first)) == Values{-9999, -9999, -9992});
  CHECK(values_of(Pipeline().add(second).run(device(), row_of(i16, {1, 1, 1}))) == Values{2, 5, -9998});
}

TEST_CASE("classes can only be picked, or read by an expression") {
  Image classes = row_of(u8, {1, 9, 1, 2, 2});
  classes.metadata().palette = {{}, true};
  const Image picked = Pipeline().median(3).open(1).run(device(), classes, {.type = u16});
  CHECK((values_of(picked) == Values{1, 1, 2, 2, 2} && picked.metadata().palette));
  for (const Operation* operation : operations()) {
    // These need another shape.
    if (operation->checks.empty() ||
        std::ranges::count(std::array{"matmul", "affine", "project", "channel"}, operation->name) != 0)
      continue;
    const Pipeline step = Pipeline().apply(operation->name, operation->checks[0].settings(classes));
    const bool takes_them = operation->effect.levels == Effect::Levels::picks ||
                            operation->effect.levels == Effect::Levels::labels || operation->name == "calc";
    const bool interpolates = std::ranges::count(operation->options, "interpolation", &Parameter::name) != 0;
    CHECK(message_of([&] { step.run(reference(), classes); }) == Has{interpolates ? "--interpolation nearest"
                                                                     : takes_them ? "nothing was thrown"
                                                                                  : "--palette colours"});
  }
  CHECK(values_of(Pipeline()
                      .resize("3x1", {.interpolation = Interpolation::nearest})
                      .channel("0")
                      .run(reference(), classes)) == Values{1, 1, 2});
}

TEST_CASE("a ratio of integers says that it needs floats") {
  const Image band = row_of(u16, {300, 500});
  CHECK(warnings_from(Pipeline().divide(band).median(1), band) == Has{"--type f32"});
  CHECK(warnings_from(Pipeline().divide(band), band, f32).empty());
  CHECK(warnings_from(Pipeline().divide(band).multiply(1000), band).empty());
  CHECK(warnings_from(Pipeline().divide(row_of(f32, {0.9, 1.1})), band).empty());
}

TEST_CASE("under the border 'ignore' a window has only the pixels of the image") {
  const Image notched = image_of({3, 3}, {9, 0, 9, 9, 9, 9, 9, 9, 9});
  CHECK(result(Pipeline().open(Footprint(Kernel{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})), notched)[1] == 0);
  CHECK(result(Pipeline().correlate(Kernel::box({3, 1}), {.border = Border::ignore}),
               row_of(u8, {10, 20, 60})) == Values{15, 30, 40});
  CHECK(result(Pipeline().median({5, 1}, {Border::ignore}), row_of(u8, {90, 20, 10, 5})) ==
        Values{20, 20, 20, 10});
  CHECK(message_of([] {
          Pipeline().gradient(1, {Border::ignore}).output_shape({4, 4});
        }) == Has{"both signs"});
  for_seeds(2, [](Random& random, const Context& context) {
    const Image in = random_image(random.common_shape(), 1);
    const Window window = random.window(5);
    Values marks(window.width * window.height);
    for (double& mark : marks) mark = random.one_in(3) ? 0 : 1;
    marks[0] = 1;
    const Footprint footprint(Kernel(window, marks).with_anchor(random.anchor(window)));
    const Values opened = values_of(Pipeline().open(footprint).run(context, in));
    CHECK(std::ranges::equal(opened, values_of(in), [](double a, double b) { return !(a > b); }));
    const double top =
        sample_traits(in.shape().type).is_integer ? sample_traits(in.shape().type).full_scale : NAN;
    CHECK(same(erode(context, in, footprint), erode(context, in, footprint, {Border::constant(top)})));
  });
}

TEST_CASE("an FFT is as accurate where few samples are left as elsewhere") {
  const Shape shape{70, 60, 1, f32};
  Values values = values_of(random_image(shape, 1));
  for (std::size_t k = 0; k < values.size(); ++k) {
    const bool is_in_hole = k % 70 >= 10 && k % 70 < 55 && k / 70 >= 12 && k / 70 < 50 && k != 30 * 70 + 30;
    values[k] = is_in_hole ? NAN : std::fmod(std::abs(values[k]), 100);
  }
  Values weights = Kernel::gaussian(3, 21).weights();
  weights[1] *= 2;  // So that they are not separable.
  for (const bool fill : {true, false}) {
    const auto sum_by = [&](SumMethod method) {
      const Pipeline sum =
          Pipeline().nodata({.fill = fill}).correlate(Kernel(21, weights), {.method = method});
      return result(sum, image_of(shape, values));
    };
    const Values direct = sum_by(SumMethod::direct);
    const Values transformed = sum_by(SumMethod::fft);
    for (std::size_t k = 0; k < direct.size(); ++k) {
      if (!std::isnan(transformed[k]) || !std::isnan(values[k]))
        REQUIRE(std::abs(transformed[k] - direct[k]) <= 1e-3);
    }
  }
}

TEST_CASE("any byte but 0 is true") {
  const Shape shape{70, 40, 1, boolean};
  const Image clean = random_image(shape, 1);
  Image odd = clean;
  for (std::size_t k = 0; k < shape.bytes(); ++k) odd.row<std::uint8_t>(0)[k] *= k % 2 == 0 ? 255 : 2;
  for (const Pipeline& step :
       {Pipeline(), Pipeline().correlate(Kernel::ones(3)), Pipeline().correlate(Kernel::ones(21)),
        Pipeline().correlate(Kernel::gaussian(4)), Pipeline().median(3), Pipeline().median(17),
        Pipeline().dilate(5)})
    CHECK(result(step, odd, {.type = f32}) == values_of(step.run(reference(), clean, {.type = f32})));
}

}  // namespace clfilter::test
