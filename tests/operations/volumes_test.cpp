// Windows with a depth, frames, and many channels.

#include <numeric>

#include "support/altered_backend.hpp"
#include "support/properties.hpp"
#include "values/samples.hpp"

namespace clfilter::test {
namespace {

/// The manual's accuracy.
double tolerance_for(const Kernel& kernel, SampleType type) {
  const Values& weights = kernel.weights();
  const double magnitude = std::accumulate(weights.begin(), weights.end(), 0.0,
                                           [](double sum, double w) { return sum + std::abs(w); });
  const double largest = std::max(256.0, detail::full_scale(type)) * magnitude * std::abs(kernel.scale());
  return largest * (detail::real_for(type) == f64 ? 1e-12 : 1e-5) + (type == u8 ? 0.05 : 0);
}

void check_sum(Random& random, const Context& context, const Kernel& kernel, SampleType type,
               SumMethod method) {
  const Image in = random_image(random.volume(type), 1);
  const Border border = random.border(in.shape(), kernel.size());
  const Pipeline pipeline = Pipeline().correlate(kernel, {.border = border, .method = method});
  check_close(run_guarded(random, context, pipeline, in, type), Exact(in).weighted(kernel, border),
              tolerance_for(kernel, type));
}

void check_small_sum(Random& random, const Context& context) {
  check_sum(random, context, random.kernel(random.deep_window(5)).with_scale(0.05), random.any_type(),
            SumMethod::direct);
}

void check_rank(Random& random, const Context& context, Window window, SampleType type) {
  Values marks(detail::area_of(window), 1);
  for (std::size_t k = 1, has_gaps = random.between(0, 1); k < marks.size(); ++k)
    marks[k] = has_gaps != 0 && random.one_in(3) ? 0 : 1;
  const Kernel mask = Kernel(window, marks).with_anchor(random.anchor(window));
  const Image in = random_image(random.volume(type), 1);
  Border border = random.border(in.shape(), window);
  if (border.mode() == Border::zero) border = Border::constant(type == boolean ? 1 : 100);
  const int percent = std::array{0, 100, 50, random.between(1, 99)}.at(random.between(0, 3));
  Pipeline pipeline;
  if (percent % 100 == 0) {
    pipeline.apply(percent == 0 ? "erode" : "dilate", {{"size", mask}, {"border", border}});
  } else {
    pipeline.percentile(Footprint(mask), percent, {border});
  }
  CHECK(values_of(run_guarded(random, context, pipeline, in, type)) ==
        Exact(in).sorted_at(mask, border, percent));
}

void check_small_rank(Random& random, const Context& context) {
  check_rank(random, context, random.deep_window(4), random.any_type());
}

/// One iteration as the manual has it, on a frame of one channel.
Values diffused(const Exact& j, double q, double lambda) {
  using Place = std::array<std::int64_t, 3>;
  const auto at = [&](const Place& p) { return j.at(p[0], p[1], 0, Border::clamp, p[2]); };
  const auto beside = [](Place p, std::size_t axis, int step) { return p[axis] += step, p; };
  const auto coefficient = [&](const Place& p) {
    double s = 0;
    double l = 0;
    for (std::size_t k = 0; k < 6; ++k) {
      const double d = at(beside(p, k / 2, k % 2 == 0 ? -1 : 1)) - at(p);
      s += d * d;
      l += d;
    }
    const double q2 = (2 * s / 6 - l * l / 36) / std::pow(at(p) + l / 6, 2);
    return std::clamp(1 / (1 + (q2 - q) / (q * (1 + q))), 0.0, 1.0);
  };
  Values next = j.values;
  for (std::size_t k = 0; k < next.size(); ++k) {
    const auto place = [](std::size_t n) { return static_cast<std::int64_t>(n); };
    const Place p{place(k % j.shape.width), place(k / j.shape.width % j.shape.height),
                  place(k / j.shape.width / j.shape.height)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Place after = beside(p, axis, 1);
      next[k] +=
          lambda / 6 *
          (coefficient(p) * (at(beside(p, axis, -1)) - at(p)) + coefficient(after) * (at(after) - at(p)));
    }
  }
  return next;
}

const Shape small_volume{.width = 21, .height = 9, .type = f32, .depth = 7};

}  // namespace

TEST_CASE("small sums in volumes of every type agree with a naive loop") {
  for_seeds(0, check_small_sum);
  for_seeds_on_both_paths(6, check_small_sum);
}

TEST_CASE("large sums in volumes agree with a naive loop, directly and by FFT") {
  for_seeds_on_both_paths(16, [](Random& random, const Context& context) {
    std::array sides{random.between(1, 5), random.between(1, 5), random.between(2, 5)};
    sides.at(random.between(0, 2)) = random.one_in(4) ? random.between(128, 140) : random.between(32, 40);
    const Kernel kernel = random.kernel({sides[0], sides[1], sides[2]}).with_scale(0.01);
    check_sum(random, context, kernel, f32, random.one_in(2) ? SumMethod::fft : SumMethod::direct);
  });
}

TEST_CASE("small rank filters in volumes of every type agree with sorting") {
  for_seeds(0, check_small_rank);
  for_seeds_on_both_paths(6, check_small_rank);
}

TEST_CASE("large rank filters in volumes agree with sorting") {
  for_seeds_on_both_paths(16, [](Random& random, const Context& context) {
    std::array sides{random.between(2, 4), random.between(2, 4), random.between(2, 4)};
    sides.at(random.between(0, 2)) = random.between(101, 110);
    check_rank(random, context, {sides[0], sides[1], sides[2]}, random.one_in(2) ? i16 : u32);
  });
}

TEST_CASE("a single size follows the image's axes, and two filter each slice") {
  const Image in = random_image(small_volume, 1);
  const auto by = [&](const char* operation, const char* parameter, const char* text) {
    return Pipeline().apply(operation, {{parameter, text}, {"border", "zero"}}).run(reference(), in);
  };
  CHECK(same(by("median", "size", "4"), by("median", "size", "4x4x4")));
  CHECK(same(by("open", "size", "4"), by("open", "size", "4x4x4")));
  CHECK(same(by("convolve", "weights", "ones:4"), by("convolve", "weights", "ones:4x4x4")));
  CHECK(same(by("correlate", "weights", "gaussian:1"), by("correlate", "weights", "gaussian:1x1x1")));
  check_close(by("correlate", "weights", "box:3"), Exact(by("correlate", "weights", "box:3x3x3")), 1e-4);
  CHECK(same(by("correlate", "weights", "laplacian"),
             by("correlate", "weights",
                "[[[0,0,0],[0,1,0],[0,0,0]], [[0,1,0],[1,-6,1],[0,1,0]], [[0,0,0],[0,1,0],[0,0,0]]]")));
  for (const char* size : {"3x3", "disk:2"})
    CHECK(same(by("erode", "size", size).view().slice(3),
               Pipeline()
                   .apply("erode", {{"size", size}, {"border", "zero"}})
                   .run(reference(), in.view().slice(3))));
  CHECK(Footprint::ball(3).for_volumes().count() == 123);
  CHECK(Footprint::diamond(2).for_volumes().count() == 25);
  CHECK(Footprint::cross(2).for_volumes().count() == 13);
  CHECK(Kernel::gaussian_by_axis({2, 1, 0}).size() == Window(13, 7));
}

TEST_CASE("a volume of one slice is still a volume, and a flat image takes no depth") {
  Shape shape{3, 3, 1, f32};
  CHECK(message_of([&] {
          return Pipeline().median({3, 3, 3}).output_shape(shape);
        }) == Has{"has a depth, but the image is flat"});
  CHECK(message_of([&] {
          return Pipeline().median(3, {.anchor = Anchor{1, 1, 1}}).output_shape(shape);
        }) == Has{"outside"});
  shape.has_z = true;
  CHECK(result(Pipeline().correlate(Kernel::ones(3)), flat_image(shape, 1)) == Values(9, 27));
  CHECK(message_of([&] { return Pipeline().median(3, {Border::valid}).output_shape(shape); }) ==
        Has{"3x3x3 window leaves nothing"});
  CHECK(message_of([] { return Pipeline().matmul(Image(small_volume)).output_shape(small_volume); }) ==
        Has{"flat arrays"});
}

TEST_CASE("SRAD in a volume has six neighbours, and measures its region") {
  const Image in = random_image(small_volume, 1);
  Exact j(in);
  const Rect roi{2, 1, 10, 5, 3, 2};
  const Values seen = values_of(in.view().crop(roi));
  const double mean = std::reduce(seen.begin(), seen.end()) / 100;
  j.values = diffused(
      j, std::inner_product(seen.begin(), seen.end(), seen.begin(), 0.0) / 100 / (mean * mean) - 1, 0.8);
  check_close(
      run(Pipeline().apply("srad", {{"iterations", "1"}, {"lambda", 0.8}, {"roi", "2,1,3,10,5,2"}}), in), j,
      1e-3);
}

TEST_CASE("each frame and each of many channels is filtered on its own, in the launches of one") {
  const Image series = random_image({.width = 40, .height = 30, .type = f32, .frames = 6}, 1);
  Values interleaved;
  for (std::size_t k = 0; k < std::size_t{40} * 30 * 6; ++k)
    interleaved.push_back(series.row<float>(0)[k % 6 * 1200 + k / 6]);
  const Image channels = image_of({40, 30, 6, f32}, interleaved);
  for (const Pipeline& pipeline :
       {Pipeline().srad(3), Pipeline().median(3).correlate(random_kernel(9), {.method = SumMethod::fft})}) {
    const Image all = run(pipeline, series);
    const Values mixed = result(pipeline, channels);
    for (std::size_t frame = 0; frame < 6; ++frame) {
      const Values alone = result(pipeline, series.view().slice(0, frame));
      CHECK(values_of(all.view().slice(0, frame)) == alone);
      CHECK(mixed[std::size_t{617} * 6 + frame] == alone[617]);
    }
    Alterations counted;
    const Context context = altered_context(counted);
    pipeline.run(context, series);
    counted.launches = 0;
    pipeline.run(context, series.view().slice(0, 0));
    const int for_one = counted.launches.exchange(0);
    pipeline.run(context, series);
    CHECK(counted.launches <= for_one);
  }
}

TEST_CASE("a launch is split among slices and frames") {
  const Image in = random_image({.width = 70, .height = 9, .type = f32, .depth = 9, .frames = 5}, 1);
  const Pipeline pipeline = Pipeline().srad(1).median(3);
  for (const double work : {1e5, 3e5, 2e6}) {
    Alterations brief{.launch_work = work};
    CHECK(same(pipeline.run(altered_context(brief), in), pipeline.run(reference(), in)));
  }
}

TEST_CASE("a stencil in a volume is its steps, one after another") {
  const Kernel heat({3, 3, 3}, {0,    0, 0,    0, 0.1, 0, 0, 0, 0,    0, 0.2, 0, 0.1, 0.25,
                                0.15, 0, 0.05, 0, 0,   0, 0, 0, 0.15, 0, 0,   0, 0});
  for_seeds_on_both_paths(16, [&](Random& random, const Context& context) {
    if (skips_fused_volume_steps(context)) return;
    const Image in = random_image({.width = static_cast<std::size_t>(random.between(1, 150)),
                                   .height = static_cast<std::size_t>(random.between(1, 70)),
                                   .type = f32,
                                   .depth = static_cast<std::size_t>(random.between(1, 20)),
                                   .has_z = true},
                                  1);
    const int steps = random.between(1, 7);
    const Border border = random.border(in.shape(), heat.size(), steps);
    Exact exact(in);
    for (int step = 0; step < steps; ++step) exact = exact.weighted(heat, border);
    check_close(
        run_guarded(random, context, Pipeline().stencil(heat, {.steps = steps, .border = border}), in, f32),
        exact, 1e-3);
  });
}

}  // namespace clfilter::test
