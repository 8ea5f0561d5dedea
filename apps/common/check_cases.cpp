#include "common/check_cases.hpp"

#include <cmath>

#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

using enum SampleType;
using Build = std::function<Pipeline(const Border&, const Shape&)>;

struct Family {
  std::string name;
  Build build;
  /// Each is a program to build, so the channel counts are spread over the types.
  std::vector<Shape> layouts;
  bool has_borders = true;
  bool every_schedule = false;  ///< For its first layout.
  std::optional<SampleType> out{};
};

Shape layout(SampleType type, int channels, bool alpha = false) { return {0, 0, channels, type, alpha}; }

Build sum(const Kernel& kernel, const CorrelateOptions& options = {}) {
  return [=](const Border& border, const Shape&) {
    CorrelateOptions bordered = options;
    bordered.border = border;
    return Pipeline().correlate(kernel, bordered);
  };
}

Build stencil(const Kernel& kernel, int steps) {
  return [=](const Border& border, const Shape&) {
    return Pipeline().stencil(kernel, {.steps = steps, .border = border});
  };
}

Build rank(Pipeline& (Pipeline::*operation)(Window, const RankOptions&), Window window) {
  return [=](const Border& border, const Shape&) { return (Pipeline().*operation)(window, {border}); };
}

std::vector<Family> families() {
  const std::vector<Shape> rgb_first{layout(u8, 3), layout(u16, 2), layout(f32, 1), layout(f64, 4)};
  const std::vector<Shape> float_first{layout(f32, 1), layout(u8, 4), layout(u16, 1), layout(f64, 3)};
  const Kernel binomial{{1, 4, 6, 4, 1}, {2, 8, 12, 8, 2}, {1, 4, 6, 4, 1}};
  const Kernel heat{{0, 0.2, 0}, {0.1, 0.3, 0.2}, {0, 0.2, 0}};
  const auto srad = [](const Border&, const Shape& shape) {
    return Pipeline().srad(
        3, {.roi = Rect{shape.width / 3, shape.height / 4, (shape.width + 1) / 2, (shape.height + 1) / 2}});
  };
  const auto srad_q0 = [](const Border&, const Shape&) {
    return Pipeline().srad(2, {.lambda = 1, .q0 = 0.5, .domain = Domain::exp});
  };
  const auto add = [](const Border&, const Shape& shape) {
    return Pipeline().add(random_image(shape, 2), {0.75, -0.3});
  };
  const auto matmul = [](const Border&, const Shape& shape) {
    return Pipeline().matmul(random_image({133, shape.width, 1, shape.type}, 2));
  };
  return {{"correlate/dense", sum(random_kernel({4, 3}), {.anchor = Anchor{3, 0}}), float_first},
          {"correlate/separable", sum(binomial, {.normalize = true, .scale = 1.1, .offset = -3}), rgb_first,
           true, true},
          {"correlate/large", sum(random_kernel({15, 13}), {.flip = true}), {layout(f32, 1)}},
          {"correlate/long", sum(random_kernel({131, 1})), {layout(f32, 1)}},
          {"correlate/alpha", sum(random_kernel({4, 3}), {.anchor = Anchor{3, 0}}), {layout(u8, 4, true)}},
          {"correlate/to-u16", sum(Kernel::sobel_x()), {layout(u8, 2, true)}, true, false, u16},
          {"stencil/heat", stencil(heat, 11), {layout(f32, 1), layout(u8, 1), layout(u16, 1)}},
          {"stencil/row", stencil(random_kernel({5, 1}), 4), {layout(f64, 1)}},
          {"srad/region", srad, {layout(f32, 1), layout(u8, 1), layout(u16, 1), layout(f64, 3)}, false},
          {"srad/q0", srad_q0, {layout(f32, 1)}, false},
          {"median/3x3", rank(&Pipeline::median, 3), rgb_first},
          {"median/large", rank(&Pipeline::median, {10, 7}), {layout(u8, 1), layout(f32, 1)}},
          {"median/tall", rank(&Pipeline::median, {2, 35}), {layout(u16, 2), layout(f64, 1)}},
          {"median/flat", rank(&Pipeline::median, {33, 2}), {layout(u16, 1)}},
          {"erode/5x4", rank(&Pipeline::erode, {5, 4}), rgb_first},
          {"dilate/2x5", rank(&Pipeline::dilate, {2, 5}), float_first},
          {"add/weighted", add, rgb_first, false},
          {"matmul/133", matmul, {layout(f32, 1), layout(f64, 1)}, false}};
}

void add_cases(std::vector<CheckCase>& cases, const Family& family, Shape shape, bool first_layout) {
  constexpr std::array<std::pair<int, int>, 4> sizes{{{1, 1}, {2, 7}, {53, 47}, {277, 19}}};
  for (const auto& [width, height] : sizes) {
    shape.width = width;
    shape.height = height;
    Image input = random_image(shape, 1);
    if (shape.type == f32 && family.has_borders && width == 53) {
      input.row<float>(3)[50] = NAN;
      input.row<float>(40)[2] = INFINITY;
    }
    std::vector<std::string> borders{"clamp", "symmetric", "reflect101", "wrap", "constant:7", "keep"};
    // It is the one border that takes a program of its own.
    if (first_layout && width == (family.name == "correlate/long" ? 277 : 53)) borders.emplace_back("valid");
    if (!family.has_borders) borders.resize(1);
    for (const std::string& border : borders) {
      const std::string name = words(family.name, "/", to_string(shape.type), "/", width, "x", height, "x",
                                     shape.channels, family.has_borders ? "/" + border : "");
      cases.push_back({name, input, family.build(Border::parse(border), shape),
                       family.out.value_or(shape.type),
                       family.every_schedule && first_layout && border != "valid"});
    }
  }
}

}  // namespace

std::vector<CheckCase> check_cases() {
  std::vector<CheckCase> cases;
  for (const Family& family : families()) {
    for (const Shape& shape : family.layouts)
      add_cases(cases, family, shape, &shape == family.layouts.data());
  }
  return cases;
}

}  // namespace clfilter::apps
