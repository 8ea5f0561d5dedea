#include <numeric>

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

double textbook_speckle(const Exact& j, int channel, const Rect& area) {
  Values seen;
  for (std::size_t y = area.y; y < area.y + area.height; ++y) {
    for (std::size_t x = area.x; x < area.x + area.width; ++x)
      seen.push_back(j.values[(y * j.shape.width + x) * j.shape.channels + channel]);
  }
  const auto count = static_cast<double>(seen.size());
  const double mean = std::accumulate(seen.begin(), seen.end(), 0.0) / count;
  return std::accumulate(seen.begin(), seen.end(), 0.0,
                         [&](double sum, double v) { return sum + (v - mean) * (v - mean); }) /
         count / (mean * mean);
}

/// One iteration as Yu and Acton write it.
void textbook_iteration(Exact& j, int channel, double q, double lambda) {
  const Exact old = j;
  const auto width = static_cast<std::int64_t>(j.shape.width);
  const auto height = static_cast<std::int64_t>(j.shape.height);
  const auto at = [&](std::int64_t x, std::int64_t y) { return old.at(x, y, channel, Border::clamp); };
  const auto differences = [&](std::int64_t x, std::int64_t y) {
    return std::array{at(x, y - 1) - at(x, y), at(x, y + 1) - at(x, y), at(x - 1, y) - at(x, y),
                      at(x + 1, y) - at(x, y)};
  };
  const auto coefficient = [&](std::int64_t x, std::int64_t y) {
    const auto d = differences(x, y);
    const double l = (d[0] + d[1] + d[2] + d[3]) / at(x, y);
    const double q2 =
        (std::inner_product(d.begin(), d.end(), d.begin(), 0.0) / (2 * at(x, y) * at(x, y)) - l * l / 16) /
        std::pow(1 + l / 4, 2);
    return std::clamp(1 / (1 + (q2 - q) / (q * (1 + q))), 0.0, 1.0);
  };
  for (std::int64_t k = 0; k < width * height && q > 0; ++k) {
    const std::int64_t x = k % width;
    const std::int64_t y = k / width;
    const auto d = differences(x, y);
    j.values[k * j.shape.channels + channel] +=
        lambda / 4 *
        (coefficient(x, y) * (d[0] + d[2]) + coefficient(x, std::min(y + 1, height - 1)) * d[1] +
         coefficient(std::min(x + 1, width - 1), y) * d[3]);
  }
}

Exact textbook_srad(const Image& in, int iterations, const SradOptions& options) {
  Exact j(in);
  const double top = in.shape().type == u8 ? 255 : in.shape().type == u16 ? 65535 : 0;
  for (double& value : j.values) value = top > 0 ? std::exp(value / top) : value;
  for (int t = 0; t < iterations; ++t) {
    for (int channel = 0; channel < j.shape.channels; ++channel) {
      const double q =
          options.q0
              ? std::pow(*options.q0 * std::exp(-options.decay * t), 2)
              : textbook_speckle(j, channel, options.roi.value_or(Rect{0, 0, j.shape.width, j.shape.height}));
      textbook_iteration(j, channel, q, options.lambda);
    }
  }
  for (double& value : j.values) value = top > 0 ? std::log(value) * top : value;
  return j;
}

Image scaled(const Image& image, double factor) {
  Values values = values_of(image);
  for (double& value : values) value *= factor;
  return image_of(image.shape(), values);
}

}  // namespace

TEST_CASE("random SRAD agrees with the textbook's loop") {
  for_seeds(1, [](Random& random, const Context& context) {
    const SampleType type = random.type();
    const int channels = random.between(1, 4);
    for (int size = 0; size < 2; ++size) {
      const Image in = random_image(random.shape(type, channels), size + 1);
      const Shape& shape = in.shape();
      SradOptions options{.lambda = random.between(1, 10) / 10.0};
      if (random.one_in(3)) {
        options.q0 = 0.4;
        options.decay = 0.1;
      } else if (random.one_in(2)) {
        options.roi = Rect{shape.width / 4, shape.height / 3, (shape.width + 1) / 2, (shape.height + 1) / 2};
      }
      const int iterations = random.between(1, 4);
      check_close(run_guarded(random, context, Pipeline().srad(iterations, options), in, type),
                  textbook_srad(in, iterations, options), 1e-5 * (type == u16 ? 65535 : 256));
    }
  });
}

TEST_CASE("SRAD stays accurate over 100 iterations, and on faint speckle") {
  const Image in = random_image({40, 30, 1, f32}, 1);
  check_close(run(Pipeline().srad(100), in), textbook_srad(in, 100, {}), 1e-4 * 256);
  Values faint = values_of(random_image({512, 512, 1, f32}, 1));
  for (double& value : faint) value = 126 + value / 64;
  const Image grey = image_of({512, 512, 1, f32}, faint);
  check_close(run(Pipeline().srad(1), grey), textbook_srad(grey, 1, {}), 1e-4);
}

TEST_CASE("one iteration of SRAD on nine pixels") {
  const Exact expected(
      image_of({3, 3, 1, f64}, {1.184769, 2.332681, 3.263237, 4.405564, 8.063749, 5.875, 6.75, 7.625, 5.5}));
  check_close(run(Pipeline().srad(1), image_of({3, 3, 1, f32}, {1, 2, 3, 4, 9, 6, 7, 8, 5})), expected, 2e-6);
}

TEST_CASE("SRAD leaves a flat image as it is, with a warning") {
  for (const Image& flat :
       {flat_image({9, 7, 1, f32}, 0.3), flat_image({9, 7, 1, f32}, 0), flat_image({9, 7}, 201)}) {
    std::string warning;
    CHECK(same(run(Pipeline().srad(5), flat, {.warn = [&](const std::string& text) { warning += text; }}),
               flat));
    CHECK(warning == Has{"flat"});
  }
}

TEST_CASE("linear SRAD conserves the mean, keeps the range, scales, and is finite on black") {
  Image in = random_image({33, 21, 1, f32}, 1);
  for (std::size_t y = 5; y < 15; ++y) std::fill_n(in.row<float>(y) + 4, 12, 0.0F);
  in.row<float>(9)[9] = 200;
  const Pipeline pipeline = Pipeline().srad(20, {.lambda = 1});
  const Image out = run(pipeline, in);
  const Values before = values_of(in);
  const Values after = values_of(out);
  CHECK(std::accumulate(after.begin(), after.end(), 0.0) ==
        doctest::Approx(std::accumulate(before.begin(), before.end(), 0.0)).epsilon(1e-6));
  CHECK(std::ranges::min(after) >= 0);
  CHECK(std::ranges::max(after) <= std::ranges::max(before));
  for (const double factor : {0x1p20, 0x1p-20})
    CHECK(same(run(pipeline, scaled(in, factor)), scaled(out, factor)));
}

TEST_CASE("SRAD keeps alpha") {
  const Image in = random_image({20, 10, 2, u8, true}, 1);
  const Values before = values_of(in);
  const Values after = values_of(srad(reference(), in, 5));
  CHECK(after != before);
  for (std::size_t k = 1; k < before.size(); k += 2) CHECK(after[k] == before[k]);
}

TEST_CASE("SRAD only copies alpha, even where a step before it has made that negative") {
  const Image in = random_image({20, 10, 4, u8, true}, 1);
  const Pipeline sharpen = Pipeline().correlate(Kernel::sharpen(), {.alpha = Alpha::separate});
  const Values before = result(sharpen, in, {.type = f32});
  const Values after = result(Pipeline(sharpen).srad(3, {.domain = Domain::exp}), in, {.type = f32});
  CHECK(std::ranges::min(before) < 0);
  for (std::size_t k = 3; k < before.size(); k += 4) CHECK(after[k] == before[k]);
}

TEST_CASE("SRAD needs two float images and little more") {
  const Context context({.device = device().device().id});
  const Image in = random_image({2048, 1024, 1, f32}, 1);
  srad(context, in, 3);
  const std::size_t shared_in_place = context.device().kind == DeviceKind::cpu ? 1 : 0;
  CHECK(context.statistics().peak_memory < in.shape().bytes() * (2 + shared_in_place) * 21 / 20);
}

TEST_CASE("SRAD names the value that it cannot take") {
  const auto refusal = [](const Values& values, const SradOptions& options) {
    return message_of([&] { return srad(device(), row_of(f32, values), 1, options); });
  };
  CHECK(refusal({1, 2}, {.lambda = 1.5}) == Has{"(0, 1], not 1.5"});
  CHECK(refusal({1, 2}, {.roi = Rect{1, 0, 2, 1}}) == Has{"1,0,2,1"});
  CHECK(refusal({1, -2}, {}) == Has{"holds -2"});
  CHECK(refusal({1, NAN}, {}) == Has{"holds NaN"});
  CHECK(refusal({1, INFINITY}, {.domain = Domain::exp}) == Has{"holds inf"});
  CHECK(refusal({1, 2}, {.q0 = 0}) == Has{"above 0"});
  CHECK(message_of([] { return Pipeline().srad(-3); }) == Has{"not -3"});
}

}  // namespace clfilter::test
