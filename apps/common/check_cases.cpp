#include "common/check_cases.hpp"

#include <cmath>

#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

struct CaseSize {
  std::size_t width, height, depth = 1;
};

constexpr std::size_t middle_width = 53;

/// Sizes that leave parts of blocks and groups over.
std::vector<CaseSize> sizes_for(const Shape& layout) {
  if (layout.width != 0) return {{layout.width, layout.height}};
  if (layout.is_volume()) return {{1, 1, 1}, {2, 7, 3}, {middle_width, 41, 15}};
  return {{1, 1}, {2, 7}, {middle_width, 47}, {277, 19}};
}

/// As in "53x47x3", or for two frames of a volume "53x41x15x3/2".
std::string size_name(const Shape& shape) {
  return words(shape.width, "x", shape.height, shape.is_volume() ? words("x", shape.depth) : "", "x",
               shape.channels, shape.frames > 1 ? words("/", shape.frames) : "");
}

bool leaves_pixels(const Pipeline& pipeline, const Shape& shape) {
  try {
    pipeline.output_shape(shape);
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

/// Makes a few samples, and a block that is larger than any window, equal to the first, which it gives.
double mark_some_missing(Image& image) {
  const Shape& shape = image.shape();
  const std::size_t size = size_of(shape.type);
  for (std::size_t k = 1; k < shape.bytes() / size; ++k) {
    if (k % 11 == 0 || (k % shape.row_samples() / shape.channels / 9 == 2 && k / shape.row_samples() < 9))
      std::copy_n(image.row(0), size, image.row(0) + k * size);
  }
  return sample_at(image.row(0), shape.type, 0);
}

void add_cases(std::vector<CheckCase>& cases, const Operation& operation, const Example& example, Shape shape,
               bool first_layout) {
  const bool has_borders = operation.find("border") != nullptr;
  // `valid` takes a program of its own, so it gets one case.
  bool wants_valid = has_borders && first_layout;
  for (const auto& [width, height, depth] : sizes_for(shape)) {
    shape.depth = depth;
    shape.width = width;
    shape.height = height;
    Image input = random_image(shape, 1);
    if (shape.type == SampleType::f32 && has_borders && width == middle_width) {
      input.row<float>(3)[50] = NAN;
      input.row<float>(40)[2] = INFINITY;
    }
    Pipeline start;
    if (example.has_missing) start.nodata({mark_some_missing(input)});
    Settings settings = example.settings(random_image(shape, 2));
    const std::string name =
        words(operation.name, "/", example.name, "/", to_string(shape.type), "/", size_name(shape));
    const SampleType out = example.out.value_or(operation.effect.type.value_or(shape.type));
    if (!has_borders) {
      cases.push_back({name, input, start.apply(operation.name, settings), out,
                       example.under_every_schedule && first_layout});
      continue;
    }
    std::vector<std::string> borders(case_borders.begin(), case_borders.end());
    if (const std::string& usual = operation.find("border")->default_text;
        std::ranges::count(borders, usual) == 0)
      borders.push_back(usual);
    for (const std::string& border : borders) {
      settings.insert_or_assign("border", border);
      const Pipeline pipeline = Pipeline(start).apply(operation.name, settings);
      const bool is_valid = border == "valid";
      if (border == "keep" && !leaves_pixels(pipeline, shape)) continue;
      if (is_valid && !(wants_valid && width >= middle_width && leaves_pixels(pipeline, shape))) continue;
      wants_valid = wants_valid && !is_valid;
      cases.push_back({words(name, "/", border), input, pipeline, out,
                       example.under_every_schedule && first_layout && !is_valid});
    }
  }
}

/// The programs of gradients belong to no operation of the command's.
void add_gradient_cases(std::vector<CheckCase>& cases) {
  const Shape flat{middle_width, 47, 2, SampleType::f32};
  const Shape volume{.width = 19, .height = 13, .type = SampleType::bf16, .depth = 5, .frames = 2};
  for (const Shape& shape : {flat, volume}) {
    const Operand weights =
        random_image({.width = 4, .height = 3, .type = SampleType::f32, .depth = shape.depth / 2 + 1}, 3);
    const auto add = [&](const std::string& name, const Pipeline& steps, std::size_t image = 0) {
      cases.push_back({words("backward/", name, "/", to_string(shape.type), "/", size_name(shape)),
                       random_image(shape, 1),
                       steps.backward(random_image(steps.output_shape(shape), 2), image), shape.type, false});
    };
    for (const std::string border : {"clamp", "wrap", "constant:0.5"}) {
      const Pipeline learned = Pipeline().apply("learned_sum", {{"weights", weights}, {"border", border}});
      add("weights-" + border, learned, 1);
      add("dilate-" + border, Pipeline().apply("dilate", {{"size", "3"}, {"border", border}}));
      if (shape.is_volume()) continue;
      add("sum-" + border, learned);
      add("median-" + border, Pipeline().apply("median", {{"size", "3"}, {"border", border}}));
    }
    add("resize", Pipeline().apply("resize", {{"size", "60%"}}));
  }
}

}  // namespace

std::vector<CheckCase> check_cases(std::string_view only) {
  std::vector<CheckCase> cases;
  for (const Operation* operation : operations()) {
    for (const Example& example : operation->checks) {
      // Making all the inputs takes longer than running a few cases.
      const std::string start = words(operation->name, "/", example.name, "/");
      if (!start.starts_with(only) && !only.starts_with(start)) continue;
      for (const Shape& shape : example.layouts)
        add_cases(cases, *operation, example, shape, &shape == example.layouts.data());
    }
  }
  add_gradient_cases(cases);
  return cases;
}

std::vector<CheckCase> quick_cases() {
  // A new operation needs no entry, unless it brings a primitive of its own.
  constexpr std::array starts{"correlate/separable/u8/53x47x3",
                              "correlate/wide/u8/53x47x3",
                              "correlate/box/f32/53x47x1",
                              "correlate/fft/f32/53x47x1",
                              "stencil/heat/f32/53x47x1",
                              "srad/q0/f32/53x47x1",
                              "median/3x3/u8/53x47x3",
                              "median/large/u8/53x47x1",
                              "erode/disk/u16/53x47x2",
                              "erode_heights/holes/f32/53x47x1",
                              "kuan/long/u16/53x47x2",
                              "matmul/133/f32",
                              "rescale/auto/f32/53x47x1",
                              "calc/channels/i16/53x47x3",
                              "measure/places/u8/53x47x2",
                              "resize/smaller/u8/53x47x3",
                              "rotate/linear/u8/53x47x3",
                              "clahe/tiles/u8/53x47x3",
                              "nlm/small/u8/53x47x1"};
  std::vector<CheckCase> cases;
  for (const std::string_view start : starts) {
    for (CheckCase& job : check_cases(start)) {
      // These two borders have programs of their own.
      if (!job.name.starts_with(start) || job.name.ends_with("/valid") || job.name.ends_with("/keep"))
        continue;
      job.every_schedule = false;
      cases.push_back(std::move(job));
    }
  }
  return cases;
}

}  // namespace clfilter::apps
