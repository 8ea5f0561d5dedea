// Weighted sums beyond the windows that registers hold: long sums, boxes and the FFT.

#include "support/altered_backend.hpp"
#include "support/properties.hpp"
#include "values/factors.hpp"

namespace clfilter::test {
namespace {

constexpr CorrelateOptions by_fft{.method = SumMethod::fft};

void check_sum(Random& random, const Context& context, const Kernel& weights, SumMethod method) {
  const double magnitude = detail::magnitude(weights.weights());
  const Kernel kernel = weights.with_scale(1 / std::max(magnitude, 1.0)).with_offset(random.between(0, 3));
  Shape shape = random.common_shape();
  shape.height = std::min(shape.height, 1500000 / shape.row_samples() / weights.weights().size() + 1);
  const Image in = random_image(shape, 1);
  const Border border = random.border(shape, kernel.size());
  const Pipeline pipeline = Pipeline().correlate(kernel, {.border = border, .method = method});
  check_close(run_guarded(random, context, pipeline, in, shape.type), Exact(in).weighted(kernel, border),
              shape.type == u8    ? 0.05
              : shape.type == u16 ? 0.65
                                  : 2.6e-3);
}

std::size_t programs_of(const Context& context) {
  return context.statistics().programs_built + context.statistics().programs_loaded;
}

/// The steps on each block of a grid, one after the other, as Dask does.
Image in_chunks(const Pipeline& pipeline, const Image& in, std::size_t side) {
  const PlanPass pass = pipeline.plan(in.shape()).passes(SIZE_MAX).at(0);
  Image out(pass.output_shape());
  const Values all = values_of(in);
  for (std::size_t y = 0; y < out.shape().height; y += side) {
    for (std::size_t x = 0; x < out.shape().width; x += side) {
      const Rect area{x, y, std::min(side, out.shape().width - x), std::min(side, out.shape().height - y)};
      Region region = Region::whole(out.shape());
      region.axes[0] = {static_cast<std::ptrdiff_t>(x), area.width};
      region.axes[1] = {static_cast<std::ptrdiff_t>(y), area.height};
      const auto [across, down, deep, frames] = pass.needs(region).at(0).axes;
      Values part;
      const std::size_t width = in.shape().width;
      const std::size_t height = in.shape().height;
      for (std::size_t k = 0; k < across.size * down.size; ++k)
        part.push_back(all[(height + down.begin + k / across.size) % height * width +
                           (width + across.begin + k % across.size) % width]);
      const Image input = image_of({across.size, down.size, 1, f32}, part);
      pass.run_into(device(), std::array{ConstView(input)}, region, {}, View(out).crop(area));
    }
  }
  return out;
}

}  // namespace

TEST_CASE("boxes of any size agree with a naive loop, by running sums and by trees") {
  for_seeds_on_both_paths(40, [](Random& random, const Context& context) {
    Shape shape = random.common_shape();
    shape.height = std::min(shape.height, 3000 / shape.width + 1);
    if (random.one_in(10)) shape = {static_cast<std::size_t>(random.between(2100, 4200)), 2, 1, f32};
    const Window window{random.between(16, random.one_in(4) ? 140 : 40),
                        random.between(shape.type == u8 ? 2 : 16, 40)};
    const Kernel kernel = Kernel::box(window).with_anchor(random.anchor(window));
    const Image in = random_image(shape, 1);
    const Border border = random.border(shape, window);
    check_close(run_guarded(random, context, Pipeline().correlate(kernel, {border}), in, shape.type),
                Exact(in).weighted(kernel, border), shape.type == u16 ? 0.1 : 1e-3);
  });
}

TEST_CASE("boxes of floats agree with a naive loop on images that a CPU cuts into strips") {
  for_seeds_on_both_paths(16, [](Random& random, const Context& context) {
    const Window window{random.between(16, 70), random.between(16, 36)};
    const bool is_wide = random.one_in(4);
    const Shape shape{static_cast<std::size_t>(is_wide ? random.between(1100, 1200) : random.between(1, 90)),
                      static_cast<std::size_t>(16 * window.height + random.between(0, 300)),
                      is_wide ? 1 : random.between(1, 3), is_wide ? f64 : f32};
    const Kernel kernel = Kernel::box(window).with_anchor(random.anchor(window));
    const Border border = random.border(shape, window);
    const Pipeline box = Pipeline().correlate(kernel, {border});
    const Image in = random_image(shape, 1);
    const Image out = run_guarded(random, context, box, in, shape.type);
    if (!is_wide) check_close(out, Exact(in).weighted(kernel, border), 1e-3);
  });
}

TEST_CASE("boxes of floats with parts of every length have the bytes of the reference") {
  for_seeds_on_both_paths(24, [](Random& random, const Context& context) {
    const bool is_wide = random.one_in(2);
    const int long_side = random.between(64, random.one_in(2) ? 260 : 1024);
    const int short_side = random.between(16, 80);
    const Window window = is_wide ? Window(long_side, short_side) : Window(short_side, long_side);
    const Shape shape{static_cast<std::size_t>(random.between(1, 150)),
                      static_cast<std::size_t>(random.between(1, 40)), 3, f32};
    const Kernel kernel = Kernel::box(window).with_anchor(random.anchor(window));
    const Pipeline box = Pipeline().correlate(kernel, {random.border(shape, window)});
    const Image in = random_image(shape, 1);
    CHECK(same(box.run(context, in), box.run(reference(), in)));
  });
}

TEST_CASE("a very wide box works on a tall image of a few pixels across") {
  const Pipeline box = Pipeline().correlate(Kernel::box({1025, 1}));
  for (const Shape& shape : {Shape{2, 1000, 4, f32}, Shape{1, 2220, 3, f64}}) {
    const Image in = random_image(shape, 1);
    CHECK(same(run(box, in), box.run(reference(), in)));
  }
}

TEST_CASE("a box of integers is their exact sum, rounded once") {
  for_seeds_on_both_paths(24, [](Random& random, const Context& context) {
    const SampleType type = random.one_in(2) ? u16 : i16;
    const Shape shape{static_cast<std::size_t>(random.between(1, 70)),
                      static_cast<std::size_t>(random.between(1, 9)), type == u16 ? 1 : 3, type};
    const int most = random.one_in(3) ? 250 : 60;
    const Window window{random.between(2, most), random.between(17, most)};
    const Values row(window.width, random.one_in(3) ? -1 : 1);
    const Kernel kernel =
        Kernel::outer_product(Values(window.height, 1), row).with_anchor(random.anchor(window));
    const Image in = random_image(shape, 1);
    const Border border = random.border(shape, window);
    Exact exact = Exact(in).weighted(kernel, border);
    for (double& sum : exact.values) sum = static_cast<float>(sum);
    CHECK(values_of(run_guarded(random, context, Pipeline().correlate(kernel, {border}), in, f32)) ==
          exact.values);
  });
}

TEST_CASE("a box of integers is exact on rows that are too long for running sums") {
  const Image in = random_image({32800, 256, 1, u16}, 1);
  const Pipeline box = Pipeline().correlate(Kernel::ones({70, 16}));
  const Rect corner{0, 0, 100, 256};
  // An image on the host might be cut into narrower pieces.
  const Image whole = device().download(box.run(device(), device().upload(in), {.type = f32}));
  const Image part = box.run(reference(), ConstView(in).crop({0, 0, 200, 256}), {.type = f32});
  CHECK(same(ConstView(whole).crop(corner), ConstView(part).crop(corner)));
}

TEST_CASE("a box of the highest or the lowest integer stays so, on both sides of where 32 bits end") {
  for_seeds_on_both_paths(1, [](Random& random, const Context& context) {
    for (const auto& [type, value] : {std::pair(u16, 65535.0), std::pair(i16, -32768.0)}) {
      const Image in = flat_image({5, 3, 1, type}, value);
      for (const Window window :
           {Window(182), Window(255, 257), Window(256), Window(256, 257), Window(257, 3)})
        CHECK(same(run_guarded(random, context, Pipeline().correlate(Kernel::box(window)), in, type), in));
    }
  });
}

TEST_CASE("large windows of random weights agree with a naive loop") {
  for_seeds_on_both_paths(30, [](Random& random, const Context& context) {
    const int form = random.between(0, 4);
    const Window window = form == 0   ? Window(random.between(16, 400), 1)
                          : form == 1 ? Window(1, random.between(16, 400))
                          : form == 2 ? Window(random.between(120, 270), random.between(16, 18))
                                      : Window(random.between(16, 40), random.between(32, 60));
    check_sum(random, context, random.kernel(window), SumMethod::direct);
  });
}

TEST_CASE("separable windows of middling sizes agree with a naive loop") {
  for_seeds_on_both_paths(40, [](Random& random, const Context& context) {
    const int sides[] = {random.between(2, 70), random.between(9, 70)};
    const bool is_wide = random.one_in(2);
    const Window window{sides[is_wide ? 1 : 0], sides[is_wide ? 0 : 1]};
    const Kernel product = Kernel::outer_product(random_kernel({window.height, 1}).weights(),
                                                 random_kernel({window.width, 1}).weights());
    check_sum(random, context, product.with_anchor(random.anchor(window)), SumMethod::automatic);
  });
}

TEST_CASE("separable windows of middling sizes agree with a naive loop on images that are much taller") {
  for_seeds_on_both_paths(16, [](Random& random, const Context& context) {
    const Window window = random.one_in(3) ? Window(random.between(16, 127), random.between(2, 5))
                                           : Window(random.between(2, 20), random.between(16, 24));
    const Kernel kernel = Kernel::outer_product(random_kernel({window.height, 1}).weights(),
                                                random_kernel({window.width, 1}).weights())
                              .with_anchor(random.anchor(window));
    Shape shape = random.common_shape();
    shape.height = random.between(2 * window.height, 3 * window.height);
    shape.width = random.between(1, random.one_in(4) ? 1700 / shape.channels : 40);
    const Image in = random_image(shape, 1);
    const Border border = random.border(shape, window);
    check_close(run_guarded(random, context, Pipeline().correlate(kernel, {border}), in, shape.type),
                Exact(in).weighted(kernel, border),
                1e-5 * detail::magnitude(kernel.weights()) * (shape.type == u16 ? 65535 : 255) +
                    (shape.type == u8 ? 0.05 : 0));
  });
}

TEST_CASE("large windows of equal weights agree with a naive loop") {
  for_seeds_on_both_paths(12, [](Random& random, const Context& context) {
    const Window window{random.between(32, random.one_in(3) ? 600 : 70), random.between(32, 40)};
    check_sum(random, context, Kernel::box(window).with_anchor(random.anchor(window)), SumMethod::automatic);
  });
}

TEST_CASE("large windows and small ones agree with a naive loop under an FFT") {
  for_seeds_on_both_paths(30, [](Random& random, const Context& context) {
    const Window window{random.between(2, random.one_in(2) ? 8 : 50), random.between(2, 30)};
    check_sum(random, context, random_kernel(window).with_anchor(random.anchor(window)), SumMethod::fft);
  });
}

TEST_CASE("an FFT agrees with a naive loop where whole tiles lie inside the image") {
  for_seeds_on_both_paths(4, [](Random& random, const Context& context) {
    const Kernel kernel = random_kernel({random.between(2, 7), random.between(2, 7)});
    const Image in = random_image({230, 150, 1, f32}, 1);
    check_close(run_guarded(random, context, Pipeline().correlate(kernel, by_fft), in, f32),
                Exact(in).weighted(kernel, {}), 2.6e-3 * detail::magnitude(kernel.weights()));
  });
}

TEST_CASE("large windows fit an FFT that local memory does not hold, and doubles keep their accuracy") {
  const Kernel kernel = random_kernel({4097, 2});
  const Image in = random_image({40, 3, 1, f64}, 1);
  check_close(run(Pipeline().correlate(kernel, by_fft), in), Exact(in).weighted(kernel, {}),
              1e-12 * detail::magnitude(kernel.weights()));
}

TEST_CASE("an FFT gives the same bytes in chunks and in bands, under every border") {
  const Image in = random_image({150, 131, 1, f32}, 1);
  for (int mode = 0; mode <= Border::keep; ++mode) {
    CAPTURE(mode);
    const Pipeline pipeline = Pipeline().correlate(
        random_kernel({7, 6}),
        {.border = static_cast<Border::Mode>(mode), .anchor = Anchor{5, 1}, .method = SumMethod::fft});
    const Image whole = run(pipeline, in);
    CHECK(same(in_chunks(pipeline, in, 37), whole));
    const Pipeline chain = Pipeline(pipeline).dilate(3, {Border::wrap});
    CHECK(same(chain.run(Context({.device = "reference", .max_memory = 200000}), in),
               chain.run(reference(), in)));
  }
}

TEST_CASE("NaN and infinities spoil only the pixels that nonzero weights reach") {
  Values values = values_of(random_image({60, 50, 1, f32}, 1));
  values[0] = INFINITY;
  values[25 * 60 + 31] = NAN;
  const Image in = image_of({60, 50, 1, f32}, values);
  Random random(1);
  Values weights = random_kernel({34, 2}).weights();
  for (double& weight : weights) weight = random.one_in(2) ? 0 : weight;
  const Kernel kernel({34, 2}, weights);
  const Values direct = result(Pipeline().correlate(kernel), in);
  const Values fast = result(Pipeline().correlate(kernel, by_fft), in);
  CHECK(std::ranges::count_if(direct, [](double value) { return std::isnan(value); }) ==
        34 * 2 - std::ranges::count(weights, 0.0));
  CHECK(std::ranges::equal(direct, fast, [](double a, double b) {
    return std::isfinite(a) ? std::abs(a - b) < 1e-3 : std::isnan(b);
  }));
}

TEST_CASE("under an FFT, a border of NaN or infinity spoils the pixels that reach it") {
  const Kernel kernel{{0, 0, 0}, {2, 0, 2}, {1, 2, 5}};
  for (const double constant : {NAN, INFINITY}) {
    const Pipeline pipeline =
        Pipeline().correlate(kernel, {.border = Border::constant(constant), .method = SumMethod::fft});
    const Values got = result(pipeline, flat_image({6, 5, 1, f32}, 1));
    for (std::size_t k = 0; k < got.size(); ++k) {
      const bool reaches_border = k % 6 == 0 || k % 6 == 5 || k / 6 == 4;
      CHECK((reaches_border ? std::isnan(got[k]) : std::abs(got[k] - 12) < 1e-4));
    }
  }
}

TEST_CASE("an FFT never magnifies its noise by a faint alpha") {
  const Kernel kernel = Kernel{{1, 2, 1}, {2, 0, 2}, {1, 2, 1}}.normalized();
  for (const SampleType type : {u8, f32}) {
    const Shape shape{30, 9, 2, type, true};
    Values values = values_of(random_image(shape, 1));
    for (std::size_t k = 1; k < values.size(); k += 2) values[k] *= k % 60 < 30 ? 0 : 0.01;
    const Image in = image_of(shape, values);
    const Values direct = values_of(Pipeline().correlate(kernel).run(reference(), in));
    const Values fast = values_of(Pipeline().correlate(kernel, by_fft).run(reference(), in));
    for (std::size_t k = 0; k < fast.size(); k += 2) {
      if (direct[k + 1] == fast[k + 1]) CHECK(std::abs(direct[k] - fast[k]) <= (type == u8 ? 1 : 0));
    }
  }
}

TEST_CASE("an FFT of the largest floats does not overflow") {
  const Kernel kernel = Kernel{{1, 2, 3}, {3, 1, 1}}.normalized();
  const Values sums = result(Pipeline().correlate(kernel, by_fft), flat_image({40, 40, 1, f32}, 3e38));
  CHECK(std::ranges::all_of(sums, [](double sum) { return std::abs(sum / 3e38 - 1) < 1e-5; }));
}

TEST_CASE("only integers take the FFT unasked, and a slow run on floats is told of it") {
  Alterations alterations{.launch_work = 1e4};
  const Context context = altered_context(alterations);
  const Pipeline pipeline = Pipeline().correlate(random_kernel(51), {.normalize = true});
  for (const SampleType type : {u16, f32}) {
    Report report;
    std::string warnings;
    pipeline.run(context, random_image({20, 20, 1, type}, 1),
                 {.warn = [&](const std::string& text) { warnings += text; }, .report = &report});
    CHECK((warnings == Has{"fft"}) == (type == f32));
    CHECK(report.stages.at(1).task == Has{type == f32 ? "long-sum" : "fft"});
  }
}

TEST_CASE("new weights and new sizes of large windows build nothing") {
  const Context context({.device = device().device().id});
  const Image in = random_image({40, 30, 1, f32}, 1);
  const auto run_all = [&](int round) {
    for (const Kernel& kernel : {Kernel::gaussian(1 + 0.1 * round, 5), Kernel::gaussian(3 + 0.5 * round),
                                 Kernel::gaussian(12 + 3 * round), Kernel::gaussian(22 + 9 * round),
                                 random_kernel(32 + round), Kernel::box(40 + round)})
      Pipeline().correlate(kernel).run(context, in);
    Pipeline()
        .stencil(Kernel{{0.1, 0, 0.2 + 0.1 * round}}, {.steps = 3})
        .erode(40 + round)
        .median(19 + round % 2)
        .run(context, in);
  };
  run_all(0);
  const std::size_t before = programs_of(context);
  for (int round = 1; round < 4; ++round) run_all(round);
  CHECK(programs_of(context) == before);
}

}  // namespace clfilter::test
