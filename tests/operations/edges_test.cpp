#include <numeric>

#include "support/properties.hpp"

namespace clfilter::test {
namespace {

struct Local {
  explicit Local(const Values& seen) : centre(seen[seen.size() / 2]) {
    const auto count = static_cast<double>(seen.size());
    mean = std::reduce(seen.begin(), seen.end()) / count;
    for (const double value : seen)
      variation += mean == 0 || count == 1 ? 0 : std::pow((value - mean) / mean, 2) / (count - 1);
  }

  double centre, mean = 0, variation = 0;
};

/// `weight` gets the squared distance and the sample.
double mean_under(const Values& seen, Window window, const std::function<double(int, double)>& weight) {
  double sum = 0;
  double weights = 0;
  for (int k = 0; k < std::ssize(seen); ++k) {
    const int x = k % window.width - window.width / 2;
    const int y = k / window.width % window.height - window.height / 2;
    const int z = k / window.width / window.height - window.depth / 2;
    sum += weight(x * x + y * y + z * z, seen[k]) * seen[k];
    weights += weight(x * x + y * y + z * z, seen[k]);
  }
  return sum / weights;
}

}  // namespace

TEST_CASE("the filters that keep edges follow their formulas") {
  for_seeds_on_both_paths(3, [](Random& random, const Context& context) {
    const int which = random.between(0, 3);
    Shape shape = random.one_in(3) ? random.volume(u8) : random.shape(u8, random.between(1, 3));
    shape.channels = which == 3 ? 1 : shape.channels;
    const Image in = random_image(shape, 1);
    const Window window{random.one_in(5) ? 17 : 3, 2 * random.between(0, 2) + 1, shape.is_volume() ? 3 : 1};
    const WindowOptions options{random.border(shape, window)};
    const Anchor middle{window.width / 2, window.height / 2, window.depth / 2};
    const Exact expected = Exact(in).map_windows(window, middle, *options.border, [&](const Values& seen) {
      const Local local(seen);
      const double gain = local.variation > 0.2 ? (1 - 0.2 / local.variation) / (which == 0 ? 1 : 1.2) : 0;
      if (which < 2) return local.mean + gain * (local.centre - local.mean);
      return mean_under(seen, window, [&](int squared, double value) {
        return std::exp(which == 2 ? -0.7 * local.variation * std::sqrt(squared)
                                   : -squared / 8.0 - std::pow(value - local.centre, 2) / 3200);
      });
    });
    const std::array pipelines{Pipeline().lee(window, 5, options), Pipeline().kuan(window, 5, options),
                               Pipeline().frost(window, 0.7, options),
                               Pipeline().bilateral(2, 40, window, options)};
    check_close(run_guarded(random, context, pipelines.at(which), in, f32), expected, 1e-3);
  });
}

TEST_CASE("Lee's filter from sums of boxes is that of each window, at any scale") {
  // A window that lacks a corner takes the other way, and that corner holds no sample here.
  Values entries(std::size_t{13} * 11, 1);
  entries[0] = 0;
  const Footprint nearly(Kernel({13, 11}, entries));
  for (const double scale : {1e-25, 1.0, 3e4, 1e25}) {
    Image in = multiply(reference(), random_image({13, 11, 1, f32}, 1), scale);
    in.row<float>(0)[0] = in.row<float>(3)[4] = NAN;
    const auto middle = [&](const Footprint& window) {
      return result(Pipeline().lee(window, 9, {Border::valid}), in).at(0) / scale;
    };
    CHECK(middle(Window(13, 11)) == doctest::Approx(middle(nearly)).epsilon(1e-5));
  }
  for (const Border border :
       {Border(Border::wrap), Border::constant(9), Border(Border::keep), Border(Border::ignore)}) {
    const Image in = random_image({40, 30, 2}, 2);
    const Values by_sums = values_of(kuan(reference(), in, 11, 1000, {border}, {.type = f32}));
    const Values by_windows = values_of(kuan(reference(), in, 11, 1000.001, {border}, {.type = f32}));
    CHECK(std::ranges::equal(by_sums, by_windows, [](double a, double b) { return std::abs(a - b) < 1e-3; }));
  }
}

TEST_CASE("flat and black images stay as they are") {
  for (const double value : {0.0, 0.3, 1e30}) {
    const Image flat = flat_image({9, 8, 1, f32}, value);
    for (const Pipeline& pipeline : {Pipeline().lee(5), Pipeline().frost(5), Pipeline().bilateral(1, 1)})
      CHECK(same(pipeline.run(reference(), flat), flat));
  }
}

TEST_CASE("the bilateral filter measures colour by its distance, with any number of channels") {
  for (const std::size_t channels : {3, 6}) {
    Values values(2 * channels);
    values[channels] = 3, values[channels + 1] = 4;
    const Values got = result(Pipeline().bilateral(1e9, 5, Footprint(3, 1)),
                              image_of({2, 1, static_cast<int>(channels), f32}, values));
    const double share = std::exp(-0.5) / (2 + std::exp(-0.5));
    CHECK(got[0] == doctest::Approx(3 * share));
    CHECK(got[1] == doctest::Approx(4 * share));
    CHECK(got[2] == 0);
  }
}

TEST_CASE("with roi auto SRAD keeps an edge that the whole image as its region blurs") {
  Values values = values_of(random_image({64, 48, 1, u8}, 1));
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = (k % 64 < 32 ? 20 : 200) * (0.8 + values[k] / 640);
  const Image in = image_of({64, 48, 1, f32}, values);
  Report report;
  const Values kept = result(Pipeline().srad(30, {.automatic_roi = true}), in, {.report = &report});
  CHECK(kept[24 * 64 + 32] - kept[24 * 64 + 31] > 150);
  const auto roughness = [](const Values& image) {
    double total = 0;
    for (std::size_t k = 0; k + 64 < image.size(); ++k) total += std::abs(image[k] - image[k + 64]);
    return total;
  };
  CHECK(roughness(kept) < roughness(values) / 4);
  const Values blurred = values_of(Pipeline().srad(30).run(reference(), in));
  CHECK(blurred[24 * 64 + 32] - blurred[24 * 64 + 31] < 60);
  CHECK(std::ranges::any_of(report.stages,
                            [](const Report::Stage& stage) { return stage.note.starts_with("Q 0.01"); }));
}

}  // namespace clfilter::test
