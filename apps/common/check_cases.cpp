#include "common/check_cases.hpp"

#include <cmath>

#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// Sizes that leave parts of blocks and groups over.
constexpr std::array<std::pair<int, int>, 4> sizes{{{1, 1}, {2, 7}, {53, 47}, {277, 19}}};
constexpr int middle_width = sizes[2].first;

bool leaves_pixels(const Pipeline& pipeline, const Shape& shape) {
  try {
    pipeline.output_shape(shape);
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

void add_cases(std::vector<CheckCase>& cases, const Operation& operation, const Example& example, Shape shape,
               bool first_layout) {
  const bool has_borders = operation.find("border") != nullptr;
  // `valid` is the one border that takes a program of its own, so it gets one case.
  bool wants_valid = has_borders && first_layout;
  for (const auto& [width, height] : sizes) {
    shape.width = width;
    shape.height = height;
    Image input = random_image(shape, 1);
    if (shape.type == SampleType::f32 && has_borders && width == middle_width) {
      input.row<float>(3)[50] = NAN;
      input.row<float>(40)[2] = INFINITY;
    }
    Settings settings = example.settings(random_image(shape, 2));
    const std::string name = words(operation.name, "/", example.name, "/", to_string(shape.type), "/", width,
                                   "x", height, "x", shape.channels);
    const SampleType out = example.out.value_or(shape.type);
    if (!has_borders) {
      cases.push_back({name, input, Pipeline().apply(operation.name, settings), out,
                       example.under_every_schedule && first_layout});
      continue;
    }
    for (const std::string border :
         {"clamp", "symmetric", "reflect101", "wrap", "constant:7", "keep", "valid"}) {
      settings.insert_or_assign("border", border);
      const Pipeline pipeline = Pipeline().apply(operation.name, settings);
      const bool is_valid = border == "valid";
      if (is_valid && !(wants_valid && width >= middle_width && leaves_pixels(pipeline, shape))) continue;
      wants_valid = wants_valid && !is_valid;
      cases.push_back({words(name, "/", border), input, pipeline, out,
                       example.under_every_schedule && first_layout && !is_valid});
    }
  }
}

}  // namespace

std::vector<CheckCase> check_cases() {
  std::vector<CheckCase> cases;
  for (const Operation* operation : operations()) {
    for (const Example& example : operation->checks) {
      for (const Shape& shape : example.layouts)
        add_cases(cases, *operation, example, shape, &shape == example.layouts.data());
    }
  }
  return cases;
}

}  // namespace clfilter::apps
