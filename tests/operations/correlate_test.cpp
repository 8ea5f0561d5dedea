#include "support/properties.hpp"
#include "values/factors.hpp"
#include "values/samples.hpp"

namespace clfilter::test {
namespace {

Pipeline sum(const Kernel& kernel, const CorrelateOptions& options = {}) {
  return Pipeline().correlate(kernel, options);
}

Image transposed(const Image& image) {
  const Shape& shape = image.shape();
  const Values values = values_of(image);
  Values turned(values.size());
  for (std::size_t k = 0; k < values.size(); ++k)
    turned[k % shape.width * shape.height + k / shape.width] = values[k];
  return image_of({shape.height, shape.width, 1, shape.type}, turned);
}

void check_against_exact(Random& random, const Context& context, const Kernel& kernel, const Shape& shape,
                         SampleType out, const std::string& schedule = "") {
  const Image in = random_image(shape, random.between(0, 1000));
  const Border border = random.border(shape, kernel.size());
  const double largest = shape.type == u16 ? 65535 : 256;
  const double bound =
      (detail::magnitude(kernel.weights()) * std::abs(kernel.scale()) * largest + std::abs(kernel.offset())) *
      (shape.type == f64 || out == f64 ? 1e-12 : 1e-5);
  const double gain = detail::is_integer(shape.type) && detail::is_integer(out)
                          ? detail::full_scale(out) / detail::full_scale(shape.type)
                          : 1;
  check_close(run_guarded(random, context, sum(kernel, {.border = border}), in, out, schedule),
              Exact(in).weighted(kernel, border), bound + (out == u8 ? 0.05 / gain : 0), gain);
}

}  // namespace

TEST_CASE("random weighted sums agree with a naive loop") {
  for_seeds(6, [](Random& random, const Context& context) {
    const Kernel kernel = random.kernel(random.window(random.one_in(4) ? 18 : 6))
                              .with_scale(random.one_in(2) ? 1 : 0.3)
                              .with_offset(random.between(-1, 1));
    const SampleType type = random.type();
    const SampleType out = random.one_in(3) ? random.type() : type;
    const int channels = random.between(1, 4);
    const std::vector<std::string> schedules = context.schedules();
    const std::string schedule = schedules.empty() || random.one_in(2)
                                     ? ""
                                     : schedules[random.between(0, static_cast<int>(schedules.size()) - 1)];
    for (int size = 0; size < 4; ++size)
      check_against_exact(random, context, kernel, random.shape(type, channels), out, schedule);
  });
}

TEST_CASE("large windows keep the accuracy") {
  Random random(1);
  check_against_exact(random, device(), random_kernel(101), {20, 9, 1, f32}, f32);
  check_against_exact(random, device(), Kernel::gaussian(7), {150, 60, 3, u8}, u8);
  check_against_exact(random, device(), Kernel::gaussian(30, {181, 5}), {40, 9, 1, f32}, f32);
  check_against_exact(random, device(), random_kernel({241, 1}), {500, 2, 1, f64}, f64);
  check_against_exact(random, reference(), random_kernel({65535, 1}), {30, 1, 1, f32}, f32);
}

TEST_CASE("correlation, convolution and the anchor of an even kernel") {
  const Image impulse = row_of(f32, {0, 0, 0, 1, 0, 0, 0});
  CHECK(result(sum({{1, 2, 3, 4}}), impulse) == Values{0, 0, 4, 3, 2, 1, 0});
  CHECK(result(Pipeline().convolve({{1, 2, 3, 4}}), impulse) == Values{0, 1, 2, 3, 4, 0, 0});
  CHECK(message_of([] { return sum({{1, 2, 3}}, {.anchor = Anchor{0, 1}}); }) == Has{"outside"});
}

TEST_CASE("windows larger than the image") {
  CHECK(result(sum({{1, 1, 1}}, {.border = Border::reflect101}), row_of(f32, {5})) == Values{15});
  const auto nine = [](Border border) {
    return result(sum(Kernel::ones({9, 1}), {.border = border}), row_of(f32, {1, 2, 3}));
  };
  CHECK(nine(Border::clamp) == Values{16, 18, 20});
  CHECK(nine(Border::symmetric) == Values{20, 18, 16});
  CHECK(nine(Border::reflect101) == Values{17, 18, 19});
  CHECK(nine(Border::wrap) == Values{18, 18, 18});
  CHECK(nine(Border::zero) == Values{6, 6, 6});
  CHECK(nine(Border::keep) == Values{1, 2, 3});
  CHECK(message_of([&] { return nine(Border::valid); }) == Has{"leaves nothing"});
}

TEST_CASE("a row of weights and a column give transposed results") {
  const Image in = random_image({37, 41, 1, f32}, 1);
  for (int n = 1; n <= 33; ++n) {
    CAPTURE(n);
    // Each length is two programs, so the device takes them all only when more effort is asked for.
    const Context& context =
        n == 4 || n == 33 || std::getenv("CLFILTER_TEST_EFFORT") != nullptr ? device() : reference();
    const Kernel row = random_kernel({n, 1});
    CHECK(same(transposed(correlate(context, in, row)),
               correlate(context, transposed(in), Kernel({1, n}, row.weights()))));
  }
}

TEST_CASE("integers round to even, saturate, and stay constant under an average") {
  CHECK(result(sum(Kernel(1, {0.5})), row_of(u8, {1, 3, 5, 7, 255})) == Values{0, 2, 2, 4, 128});
  CHECK(result(sum(Kernel(1, {65535})), row_of(u16, {65535})) == Values{65535});
  CHECK(result(Pipeline(), row_of(f32, {NAN, -INFINITY, INFINITY, 254.5}), {.type = u8}) ==
        Values{0, 0, 255, 254});
  for (const Kernel& kernel : {Kernel::box(3), Kernel::gaussian(2)}) {
    for (const Image& white : {flat_image({19, 17, 1, u8}, 255), flat_image({19, 17, 1, u16}, 65535)})
      CHECK(same(run(sum(kernel), white), white));
  }
}

TEST_CASE("a partial sum does not overflow where the result fits") {
  const Kernel binomial = Kernel{{1, 2, 1}, {2, 4, 2}, {1, 2, 1}}.with_scale(1 / 16.0);
  for (const auto& [kernel, value] :
       {std::pair(Kernel::box(101), 1e37), {binomial, 1e38}, {Kernel::sharpen(), 3e38}}) {
    for (const double got : result(sum(kernel), flat_image({5, 4, 1, f32}, value)))
      CHECK(got == doctest::Approx(value).epsilon(1e-5));
  }
  CHECK(result(sum(Kernel::sobel_y()), flat_image({5, 4, 1, f32}, 0x1p127)) == Values(20, 0));
  CHECK(correlate(reference(), flat_image({1, 1, 1, f64}, 1e308), Kernel::box(301)).row<double>(0)[0] ==
        doctest::Approx(1e308));
}

TEST_CASE("a mean of ones is at most 1") {
  for (const SampleType type : {f32, f64}) {
    const Image ones = flat_image({2, 2, 1, type}, 1);
    for (int n = 1; n < 140; ++n) {
      for (const Kernel& kernel : {Kernel::gaussian(0.17 * n), Kernel::box(n), random_kernel(1 + n % 20)}) {
        const double mean = values_of(correlate(reference(), ones, kernel))[0];
        CHECK_MESSAGE((mean <= 1 && mean > 1 - (type == f32 ? 2e-6 : 1e-13)), n);
      }
    }
  }
  CHECK(result(sum(Kernel::gaussian(2)), flat_image({2, 2, 1, f32}, 1))[0] <= 1);
}

TEST_CASE("Sobel neither wraps around nor is normalised") {
  const Image edge = row_of(u16, {1000, 1000, 0, 0});
  CHECK(result(sum(Kernel::sobel_x()), edge) == Values{0, 0, 0, 0});
  CHECK(result(sum(Kernel::sobel_x()), edge, {.type = f32}) == Values{0, -4000, -4000, 0});
  CHECK(result(sum(Kernel::sobel_x(), {.normalize = true}), edge, {.type = f32}) ==
        Values{0, -4000, -4000, 0});
  CHECK(result(sum(Kernel::sobel_x(), {.offset = 128}), flat_image({5, 4}, 77)) == Values(20, 128));
}

TEST_CASE("a NaN spreads only under weights that are not zero") {
  Image in = flat_image({40, 40, 1, f32}, 1);
  in.row<float>(20)[20] = NAN;
  const auto count = [&](const Kernel& kernel) {
    return std::ranges::count_if(result(sum(kernel), in), [](double v) { return std::isnan(v); });
  };
  CHECK(count(Kernel::ones(12)) == 144);
  CHECK(count({{0, 1, 0}, {1, 1, 1}, {0, 1, 0}}) == 5);
}

TEST_CASE("a border's constant need not fit the input's type") {
  CHECK(result(sum({{1, 1, 1}}, {.border = Border::constant(-0.5)}), row_of(u8, {1, 2}), {.type = f32}) ==
        Values{2.5, 2.5});
  CHECK(message_of([] { return sum(Kernel(1, {1e60})).output_shape({1, 1}); }) == Has{"too large for f32"});
}

TEST_CASE("an image 1 wide and 600,000 high") {
  Random random(1);
  check_against_exact(random, device(), Kernel::box(3), {1, 600000}, u8);
}

}  // namespace clfilter::test
