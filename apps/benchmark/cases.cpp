#include "benchmark/cases.hpp"

#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

using enum SampleType;

BenchmarkCase sum(std::string name, const Shape& shape, const Kernel& kernel, const Border& border = {}) {
  return {std::move(name), shape,
          [=](const DeviceImage&) { return Pipeline().correlate(kernel, {.border = border}); }, kernel};
}

BenchmarkCase forced(BenchmarkCase job, const char* suffix, const char* schedule) {
  job.name += suffix;
  job.schedule = schedule;
  return job;
}

Kernel bell(int side) { return Kernel::gaussian(0.4 + 0.2 * side, side); }

void add_window_series(std::vector<BenchmarkCase>& cases, const char* label, const Shape& shape) {
  const auto add = [&](const char* family, const std::vector<int>& sides, const auto& make) {
    for (const int n : sides) {
      cases.push_back(
          {words(family, "-", label, ":", n), shape, [=](const DeviceImage&) { return make(n); }});
      cases.back().side = n;
    }
  };
  const std::vector many{1, 2, 3, 4, 5, 7, 9, 11, 13, 15, 17, 21, 25, 31, 33, 41, 51, 65, 81, 101};
  const std::vector few{3, 7, 15, 25, 41, 65, 101};
  add("dense", many, [](int n) { return Pipeline().correlate(random_kernel(n)); });
  add("gaussian", many, [](int n) { return Pipeline().correlate(bell(n)); });
  add("row", few, [](int n) { return Pipeline().correlate(random_kernel({n, 1})); });
  add("column", few, [](int n) { return Pipeline().correlate(random_kernel({1, n})); });
  add("erode", few, [](int n) { return Pipeline().erode(n); });
  add("median", {3, 5, 7, 9, 11, 15, 21, 31}, [](int n) { return Pipeline().median(n); });
}

}  // namespace

std::vector<BenchmarkCase> main_cases(std::size_t side) {
  const Shape floats{side, side, 1, f32};
  const Shape rgb{side, side, 3, u8};
  const Shape grey{side, side, 1, u8};
  const bool large = side >= 8192;
  const std::size_t order = side / (large ? 2 : 4);
  const Kernel heat{{0, 0.125, 0}, {0.125, 0.5, 0.125}, {0, 0.125, 0}};
  const BenchmarkCase box = sum("box-5-f32", floats, Kernel::box(5));
  const BenchmarkCase signal =
      sum("sum-15x1-f64", {large ? 100'000'000 : side * side, 1, 1, f64}, Kernel::ones({15, 1}));

  std::vector<BenchmarkCase> cases;
  for (const int n : {3, 5, 7, 15, 31})
    cases.push_back(sum(words("dense-", n, "-f32"), floats, random_kernel(n)));
  for (const int n : {7, 15}) cases.push_back(sum(words("gaussian-", n, "-f32"), floats, bell(n)));
  for (const int n : {3, 7, 15}) cases.push_back(sum(words("dense-", n, "-rgb8"), rgb, random_kernel(n)));
  for (const int n : {7, 15}) cases.push_back(sum(words("gaussian-", n, "-rgb8"), rgb, bell(n)));
  cases.insert(cases.end(),
               {{"srad-f32",
                 floats,
                 [](const DeviceImage&) { return Pipeline().srad(10); },
                 {},
                 10,
                 "",
                 "walk-1x16-32x1"},
                signal,
                {"stencil-100-f32", floats,
                 [=](const DeviceImage&) { return Pipeline().stencil(heat, {.steps = 100}); }, heat},
                {"median-3-u8", grey, [](const DeviceImage&) { return Pipeline().median(3); }},
                {"median-5-u8", grey, [](const DeviceImage&) { return Pipeline().median(5); }},
                {"erode-15-u8", grey, [](const DeviceImage&) { return Pipeline().erode(15); }},
                {"add-f32", floats, [](const DeviceImage& other) { return Pipeline().add(other); }},
                {"matmul-f32",
                 {order, order, 1, f32},
                 [](const DeviceImage& other) { return Pipeline().matmul(other); }},
                box,
                forced(box, "-local", "tile-4x4-32x4"),
                forced(box, "-registers", "walk-4x4-64x4"),
                forced(signal, "-local", "tile-4x4-32x4")});
  return cases;
}

std::vector<BenchmarkCase> sweep_cases(std::size_t side) {
  std::vector<BenchmarkCase> cases;
  for (const auto& [label, shape] :
       {std::pair("f32", Shape{side, side, 1, f32}), std::pair("rgb8", Shape{side, side, 3, u8})}) {
    add_window_series(cases, label, shape);
    for (const std::size_t inset : {0, 1, 2, 3, 16}) {
      cases.push_back(sum(words("view-", label, ":", inset), shape, bell(7)));
      cases.back().inset = inset;
    }
    for (const char* border : {"clamp", "symmetric", "reflect101", "wrap", "zero", "valid", "keep"}) {
      cases.push_back(sum(words("border-", label, ":", border), shape, bell(7), Border::parse(border)));
    }
    for (const std::size_t width : {side - 3, side - 1, side, side + 1, side + 5}) {
      cases.push_back(
          sum(words("width-", label, ":", width), {width, side, shape.channels, shape.type}, bell(7)));
    }
    for (const std::size_t own : {std::size_t{2048}, side + 64, 2 * side, side * 19 / 6}) {
      cases.push_back(sum(words("side-", label, ":", own), {own, own, shape.channels, shape.type}, bell(7)));
    }
  }
  for (const SampleType type : {u8, u16, f32, f64}) {
    for (int channels = 1; channels <= 4; ++channels) {
      cases.push_back(
          sum(words("channels-", to_string(type), ":", channels), {side, side, channels, type}, bell(7)));
    }
  }
  return cases;
}

}  // namespace clfilter::apps
