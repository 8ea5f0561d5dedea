// The steps whose plan has a part that repeats.

#include "support/support.hpp"

namespace clfilter::test {
namespace {

Image blobs_of(const Shape& shape, unsigned seed) {
  return Pipeline()
      .correlate(Kernel::gaussian(1.5))
      .calc("x > 120")
      .run(reference(), random_image(shape, seed), {.type = boolean});
}

Image streamed(const Pipeline& pipeline, const Context& context, const Image& in) {
  const Folder folder;
  write_image(folder / "in.npy", in);
  filter_file(context, pipeline, folder / "in.npy", folder / "out.npy");
  return read_image(folder / "out.npy");
}

}  // namespace

TEST_CASE("a repeated dilation within a mask is so many single ones, however the run is cut") {
  const Shape shape{90, 70};
  const Image seeds = calc(reference(), random_image(shape, 1), "x > 253 ? x - 200 : 0");
  const Image mask = blobs_of(shape, 2);
  const Context tight({.device = "reference", .max_memory = 12000});
  for (const Border border : {Border::ignore, Border::wrap}) {
    Image expected = seeds;
    for (int iterations = 1; iterations <= 9; ++iterations) {
      expected = dilate(reference(), expected, 3, {.border = border, .within = mask});
      const Pipeline repeated =
          Pipeline().dilate(3, {.border = border, .iterations = iterations, .within = mask});
      CHECK(same(run(repeated, seeds), expected));
      CHECK(same(repeated.run(tight, seeds), expected));
      CHECK(same(streamed(repeated, tight, seeds), expected));
      CHECK(same(run(Pipeline(repeated).add(Operand::named("in"), {2, -1}), seeds),
                 add(reference(), expected, seeds, {2, -1})));
    }
  }
}

TEST_CASE("only samples within the mask change, and with 0 iterations until none does") {
  const Image row = row_of(u8, {0, 0, 7, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0});
  const Image mask = row_of(u8, {1, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1});
  const auto dilated = [&](int iterations) {
    return Pipeline().dilate({3, 1}, {.iterations = iterations, .within = mask});
  };
  CHECK(result(dilated(1), row) == Values{0, 0, 7, 7, 0, 0, 0, 0, 0, 0, 0, 3, 3});
  const Values filled{0, 0, 7, 7, 7, 7, 7, 7, 7, 7, 0, 3, 3};
  CHECK(result(dilated(0), row) == filled);
  CHECK(values_of(streamed(dilated(0).erode(1, {.iterations = 6}), device(), row)) == filled);
  CHECK(values_of(device().download(dilated(0).run(device(), device().upload(row)))) == filled);
  CHECK(to_string(dilated(0).explain(device(), row.shape())) == Has{"until nothing changes"});
}

TEST_CASE("what cannot be repeated is refused") {
  const Image chessboard = row_of(u8, {0, 1, 0, 1, 0, 1});
  const Footprint neighbours(Kernel{{1, 0, 1}});
  CHECK(message_of([&] { return dilate(device(), chessboard, neighbours, {.iterations = 0}); }) ==
        Has{"never stops"});
  CHECK(message_of([&] {
          return dilate(device(), chessboard, 1, {.border = Border::valid, .iterations = 2});
        }) == Has{"valid"});
  CHECK(message_of([&] { return dilate(device(), chessboard, 1, {.within = row_of(u8, {1})}); }) ==
        Has{"the mask is 1 x 1"});
  const Context tight({.device = "reference", .max_memory = 12000});
  CHECK(message_of<OutOfMemory>([&] {
          return dilate(tight, random_image({200, 200}, 1), 3, {.iterations = 0});
        }) == Has{"the smallest needs"});
}

TEST_CASE("a deconvolution gathers a blurred point again, and keeps its light") {
  Image point = flat_image({61, 47, 1, f32}, 0);
  point.row<float>(20)[30] = 1000;
  for (const Kernel& spread : {Kernel::gaussian(1.5), Kernel{{1, 2, 0, 1}, {3, 9, 2, 1}}.normalized()}) {
    const Image blurred = convolve(reference(), point, spread);
    const Values sharp = result(Pipeline().deconvolve(spread, 200), blurred);
    CHECK(sharp[20 * 61 + 30] > 500);
    CHECK(std::reduce(sharp.begin(), sharp.end()) == doctest::Approx(1000).epsilon(1e-3));
  }
  CHECK(message_of([] { Pipeline().deconvolve(Kernel::sobel_x()); }) == Has{"a sum above 0"});
}

TEST_CASE(
    "a deconvolution keeps tiny values, loses no pixel to a one-sided blur, and warns of clipped peaks") {
  const Kernel trail{{0, 0, 0, 0, 0, 1, 2, 2, 1}};
  Image flat = flat_image({40, 1, 1, f32}, 1e-20);
  for (const double value : values_of(deconvolve(reference(), flat, trail, 10, {Border::ignore})))
    CHECK(value * 1e20 == doctest::Approx(1));
  flat.row<float>(0)[20] = NAN;
  const auto gaps_after = [&](const Kernel& spread, bool fill) {
    const Image out = Pipeline().nodata({.fill = fill}).deconvolve(spread).run(reference(), flat);
    return std::ranges::count_if(values_of(out), [](double value) { return std::isnan(value); });
  };
  CHECK(gaps_after(trail, false) == 1);
  CHECK(gaps_after(Kernel::box({3, 1}), true) == 0);

  Image star = flat_image({200, 200}, 0);
  std::ranges::copy(std::array{100, 200, 100}, star.row<std::uint8_t>(7) + 6);
  std::string warning;
  deconvolve(reference(), star, Kernel{{1, 2, 1}}, 10, {},
             {.warn = [&](const Message& text) { warning = text; }});
  CHECK(warning == Has{"the brightest 1 samples"});
}

TEST_CASE("a deconvolution by FFT stays finite beside bright points, and gives its bytes in bands") {
  Values weights = values_of(random_image({21, 19}, 3));
  const Kernel spread({21, 19}, weights);
  Image sky =
      calc(reference(), random_image({700, 300}, 4), "x > 254 ? 1e6 : x > 250 ? 1e-3 : 0", {.type = f32});
  const Pipeline steps = Pipeline().deconvolve(spread, 7);
  const Image whole = run(steps, sky);
  CHECK(std::ranges::all_of(values_of(whole), [](double value) { return value >= 0 && value < 1e8; }));
  const Context tight({.device = "reference", .max_memory = 1600000});
  Report report;
  CHECK(same(steps.run(tight, sky, {.report = &report}), whole));
  CHECK(report.bands > 1);
}

}  // namespace clfilter::test
