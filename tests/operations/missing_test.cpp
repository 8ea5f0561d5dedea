#include <numeric>

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

constexpr double marker = 77;

/// About a fifth of the samples hold the marker.
Image with_holes(Random& random, const Shape& shape) {
  Values values = values_of(random_image(shape, 1));
  for (double& value : values) value = random.one_in(5) ? marker : value;
  return image_of(shape, values);
}

/// `reduce` gets the window with NaN for what is missing. The result has the marker.
Exact over_windows(const Image& in, Window window, Anchor anchor, const Border& border, bool fill,
                   const std::function<double(Values&)>& reduce) {
  Exact exact(in);
  std::ranges::replace(exact.values, marker, NAN);
  const int centre = (anchor.z.value_or(0) * window.height + anchor.y) * window.width + anchor.x;
  Exact results = exact.map_windows(window, anchor, border, [&](Values& seen) {
    return !fill && std::isnan(seen[centre]) ? NAN : reduce(seen);
  });
  std::ranges::replace_if(
      results.values, [](double value) { return std::isnan(value); }, marker);
  return results;
}

bool is_nan(double value) { return std::isnan(value); }

}  // namespace

TEST_CASE("a mean passes over a missing sample, which stays missing or is filled") {
  const Image in = row_of(f32, {1, 2, -9999, 4, 5});
  const Pipeline mean = Pipeline().correlate(Kernel::box({3, 1}));
  for (const bool fill : {false, true}) {
    const Values got = result(Pipeline(mean).nodata({.value = -9999, .fill = fill}), in);
    const Values expected{4.0 / 3, 1.5, fill ? 3.0 : -9999, 4.5, 14.0 / 3};
    for (std::size_t k = 0; k < got.size(); ++k) CHECK(got[k] == doctest::Approx(expected[k]).epsilon(1e-6));
  }
  CHECK(result(Pipeline().nodata({-9999}).correlate({{-1, 0, 1}}), in) == Values{1, -9999, -9999, -9999, 1});
}

TEST_CASE("where nothing is missing, nodata changes no byte of a sum") {
  const Image in = random_image({40, 30, 1, f32}, 1);
  const Pipeline blur = Pipeline().correlate(Kernel::gaussian(1));
  CHECK(same(run(Pipeline(blur).nodata(), in), run(blur, in)));
}

TEST_CASE("sums are rescaled over the samples that are there, by every method") {
  for_seeds_on_both_paths(3, [](Random& random, const Context& context) {
    const Image in = with_holes(random, random.shape(random.one_in(2) ? u16 : f32, 1));
    const Window window = random.one_in(4) ? Window(21, 2) : random.window(5);
    Values weights(static_cast<std::size_t>(window.width) * window.height);
    for (double& weight : weights) weight = random.between(1, 4);
    const Kernel kernel =
        Kernel(window, weights).with_anchor(random.anchor(window)).with_scale(0.125).with_offset(3);
    const Border border = random.border(in.shape(), window);
    const bool fill = random.one_in(2);
    const Exact expected = over_windows(in, window, kernel.anchor(), border, fill, [&](Values& seen) {
      double sum = 0;
      double present = 0;
      for (std::size_t k = 0; k < seen.size(); ++k)
        sum += is_nan(seen[k]) ? 0 : weights[k] * seen[k], present += is_nan(seen[k]) ? 0 : weights[k];
      return sum / present * kernel.sum() + 3;
    });
    const CorrelateOptions options{.border = border,
                                   .method = random.one_in(3) ? SumMethod::fft : SumMethod::direct};
    check_close(run_guarded(random, context, Pipeline().correlate(kernel, options).nodata({marker, {}, fill}),
                            in, f32),
                expected, 1e-4 * kernel.sum() * (std::ranges::max(values_of(in)) + std::abs(border.value())));
  });
}

TEST_CASE("rank filters take the samples that are there") {
  for_seeds(2, [](Random& random, const Context& context) {
    const Image in = with_holes(
        random, random.one_in(4) ? random.volume(f32) : random.shape(random.type(), random.between(1, 3)));
    const Window window = in.shape().is_volume() ? random.deep_window(3) : random.window(5);
    const RankOptions options{random.border(in.shape(), window), random.anchor(window)};
    const bool fill = random.one_in(2);
    const int percent = random.one_in(3) ? 0 : random.between(1, 100);
    const Exact expected =
        over_windows(in, window, *options.anchor, *options.border, fill, [&](Values& seen) {
          Values present;
          std::ranges::remove_copy_if(seen, std::back_inserter(present), is_nan);
          std::ranges::sort(present);
          return present.empty() ? NAN
                                 : present[std::min(present.size() - 1, present.size() * percent / 100)];
        });
    const Pipeline pipeline =
        percent == 0 ? Pipeline().erode(window, options) : Pipeline().percentile(window, percent, options);
    check_close(
        run_guarded(random, context, Pipeline(pipeline).nodata({marker, {}, fill}), in, in.shape().type),
        expected, 0);
  });
}

TEST_CASE("SRAD within a border of missing samples is SRAD without that border") {
  const Image inner = random_image({37, 29, 1, f32}, 1);
  Image framed = flat_image({45, 35, 1, f32}, -9999);
  const Rect middle{5, 2, 37, 29};
  const Pipeline srad = Pipeline().abs().srad(4);
  Pipeline().run_into(reference(), inner, framed.view().crop(middle));
  const Image got = run(Pipeline(srad).nodata({-9999}), framed);
  CHECK(same(got.view().crop(middle), srad.run(reference(), inner)));
  CHECK(std::ranges::count(values_of(got), -9999) == 45 * 35 - 37 * 29);
  CHECK(message_of([&] { Pipeline().srad(1).run(reference(), framed); }) == Has{"--nodata -9999"});
  CHECK(values_of(Pipeline(srad).nodata({5}).run(reference(), row_of(f32, {5, 5}))) == Values{5, 5});
}

TEST_CASE("a mask and a second image mark missing samples too") {
  const Image in = row_of(u8, {10, 20, 30});
  const Image mask = row_of(boolean, {0, 1, 0});
  CHECK(values_of(Pipeline().nodata({255, mask}).add(row_of(u8, {1, 1, 255})).run(reference(), in)) ==
        Values{11, 255, 255});
}

}  // namespace clfilter::test
