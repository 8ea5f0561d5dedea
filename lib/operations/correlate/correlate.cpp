// The descriptors of weighted sums: applied once, turned, or many times as a stencil.

#include "operations/common/declaring.hpp"
#include "operations/correlate/sum_filter.hpp"

namespace clfilter::detail {
namespace {

Parameter weights_argument() {
  return {
      "weights",
      Kind::weights,
      "K",
      "A text, .npy or image file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset",
      "",
      {},
      {"gaussian:SIGMA[,SIZE]", "box:N", "ones:N", "sobel-x", "sobel-y", "laplacian", "sharpen", "emboss"}};
}

Parameter normalize_option() {
  return {"normalize", Kind::flag, "", "Divide the weights by their sum, unless that is 0"};
}

std::vector<Parameter> correlate_options() {
  return {border_option(),
          anchor_option(),
          {"flip", Kind::flag, "", "Turn the weights and the anchor by 180 degrees"},
          normalize_option(),
          {"scale", Kind::number, "S", "Multiply the sum by S", "1"},
          {"offset", Kind::number, "B", "Add B to the scaled sum", "0"},
          alpha_option(),
          {"method",
           Kind::choice,
           "METHOD",
           "How to sum a large dense window",
           "auto",
           {},
           {"auto", "direct", "fft"}}};
}

/// With the settings that every sum has.
Kernel kernel_in(const Settings& settings, const Shape& shape) {
  const Kernel kernel = kernel_for(settings, "weights", shape);
  return setting<bool>(settings, "normalize") ? kernel.normalized() : kernel;
}

void check_sum(const Settings& settings) { kernel_in(settings, {.has_z = true}); }

template <bool turned>
void plan_once(GraphBuilder& builder, const Settings& settings) {
  const bool flip = setting<bool>(settings, "flip") != turned;
  const double scale = setting<double>(settings, "scale");
  const Kernel unturned = kernel_in(settings, builder.shape());
  const Kernel given = flip ? unturned.flipped() : unturned;
  const Kernel kernel = given.with_scale(given.scale() * scale)
                            .with_offset(given.offset() * scale + setting<double>(settings, "offset"));
  plan_sum(builder, kernel,
           {.name = flip ? "convolve" : "correlate",
            .border = setting<Border>(settings, "border"),
            .alpha = alpha_in(settings),
            .method = parse_sum_method(setting<std::string>(settings, "method"))});
  if (sums_to_one(kernel.sum())) builder.refuse_mixing_labels();
  builder.meaning = builder.meaning.weighted(kernel.sum(), kernel.offset(), builder.full_output());
}

void plan_stencil(GraphBuilder& builder, const Settings& settings) {
  const Kernel kernel = kernel_in(settings, builder.shape());
  const auto steps = setting<std::int64_t>(settings, "steps");
  plan_sum(builder, kernel,
           {.name = "stencil", .border = setting<Border>(settings, "border"), .steps = steps});
  // The sum to the power of the steps, by multiplications, which give the same bits on every system.
  double gain = 1;
  double square = kernel.sum();
  for (std::int64_t left = steps; left > 0; left /= 2, square *= square) gain *= left % 2 != 0 ? square : 1;
  builder.meaning = builder.meaning.weighted(gain, steps > 0 ? kernel.offset() : 0, builder.full_output());
}

std::vector<Example> correlate_checks() {
  using enum SampleType;
  using seeded::random_kernel;
  const auto dense = with({{"weights", random_kernel({4, 3})}, {"anchor", Anchor{3, 0}}});
  const Kernel binomial{{1, 4, 6, 4, 1}, {2, 8, 12, 8, 2}, {1, 4, 6, 4, 1}};
  return {
      {"dense", dense, float_first()},
      {"separable",
       with({{"weights", binomial}, {"normalize", true}, {"scale", 1.1}, {"offset", -3.0}}),
       rgb_first(),
       {},
       true},
      {"large", with({{"weights", random_kernel({15, 13})}, {"flip", true}}), {layout(f32, 1)}},
      {"long", with({{"weights", random_kernel({131, 1})}}), {layout(f32, 1)}},
      {"wide", with({{"weights", random_kernel({35, 9})}}), {layout(u8, 3), layout(f64, 1)}},
      {"gaussian", with({{"weights", "gaussian:23"}}), {layout(f32, 1)}},
      {"middling", with({{"weights", "gaussian:3x4"}}), {layout(f32, 1), layout(u8, 3)}},
      {"oblong", with({{"weights", "gaussian:4x1"}}), {layout(f32, 1), layout(u8, 3)}},
      {"box", with({{"weights", "box:45"}}), {layout(f32, 1)}},
      {"long-box", with({{"weights", "box:141x270"}}), {layout(f64, 3)}},
      {"word-box", with({{"weights", "box:23x19"}}), {layout(u16, 1)}},
      {"wide-word-box", with({{"weights", "box:70x9"}}), {layout(i16, 2)}},
      {"byte-box", with({{"weights", "box:17x9"}}), {layout(u8, 3)}},
      {"fft",
       with({{"weights", random_kernel({9, 6})}, {"method", "fft"}}),
       {layout(f32, 1), layout(u8, 3), layout(f64, 1)}},
      {"hidden", dense, {layout(u8, 4, true), layout(f32, 5, true)}},
      {"premultiplied", with({{"weights", "gaussian:0.6"}}), {layout(u8, 4, true), layout(f32, 2, true)}},
      {"alpha-to-u16", with({{"weights", Kernel::sobel_x()}}), {layout(u8, 2, true)}, u16},
      {"types", dense, scientific_types()},
      {"volume",
       with({{"weights", random_kernel({3, 2, 4})}}),
       {volume_layout(f32), volume_layout(i16, 2, 2)}},
      {"volume-gaussian", with({{"weights", "gaussian:1x0.6x1.5"}}), {volume_layout(u16)}},
      {"volume-wide", with({{"weights", random_kernel({3, 2, 13})}}), {volume_layout(f32)}},
      {"volume-fft", with({{"weights", random_kernel({5, 4, 9})}, {"method", "fft"}}), {volume_layout(f32)}},
      {"channels", dense, {layout(f32, 7)}},
      with_missing({"sparse-fft",
                    with({{"weights", "[4 0 9; 0 0.1 0; 7 8 0]"}, {"method", "fft"}}),
                    {layout(f32, 1)}}),
      with_missing({"missing", with({{"weights", "gaussian:1"}}), {layout(f32, 1)}}),
      with_missing({"nodata", with({{"weights", "gaussian:1"}}), {layout(u8, 3)}})};
}

std::vector<Example> correlate_trials() {
  using enum SampleType;
  std::vector<Example> trials;
  for (const int side : {7, 3, 5, 15, 11, 31}) {
    const auto separable = [side](const Operand&) {
      return Settings{{"weights", Kernel::gaussian(side / 5.0, side)}};
    };
    const auto dense = [side](const Operand&) {
      return Settings{{"weights", seeded::random_kernel(side)}, {"method", "direct"}};
    };
    for (Example trial : {Example{"separable", separable, {}}, Example{"dense", dense, {}}}) {
      trial.layouts = {layout(u8, 3), layout(f32, 1)};
      trial.rarity = side == 7 || side == 3 ? 0 : 2;
      trials.push_back(trial);
      trial.layouts = {layout(u8, 1), layout(f32, 3)};
      trial.rarity = 3;
      trials.push_back(trial);
    }
  }
  return trials;
}

}  // namespace

Descriptor describe_correlate() {
  return {
      {.name = "correlate",
       .option = "--kernel",
       .summary = "Blur, sharpen or find edges by a weighted sum of each window, with weights of your choice",
       .formula = "out[y, x] = scale * sum(w[j, i] * image[y + j - anchor_y, x + i - anchor_x]) + offset",
       .effect = {Levels::computes},
       .argument = weights_argument(),
       .options = correlate_options(),
       .checks = correlate_checks(),
       .trials = correlate_trials()},
      plan_once<false>,
      check_sum};
}

Descriptor describe_convolve() {
  const auto dense = with({{"weights", seeded::random_kernel({4, 3})}, {"anchor", Anchor{0, 2}}});
  return {{.name = "convolve",
           .option = "--convolve",
           .summary = "Apply a point spread function: a weighted sum, with the weights turned by 180 degrees",
           .effect = {Levels::computes},
           .argument = weights_argument(),
           .options = correlate_options(),
           .checks = {{"dense", dense, {layout(SampleType::f32, 1)}}}},
          plan_once<true>,
          check_sum};
}

Descriptor describe_stencil() {
  using enum SampleType;
  const Kernel uneven{{0, 0.2, 0}, {0.1, 0.3, 0.2}, {0, 0.2, 0}};
  const Kernel heat{{0, 0.2, 0}, {0.2, 0.2, 0.2}, {0, 0.2, 0}};
  return {{.name = "stencil",
           .option = "--stencil",
           .summary = "Simulate diffusion and the like, by repeating a weighted sum",
           .effect = {Levels::computes},
           .argument = weights_argument(),
           .options = {steps_option(), border_option(), anchor_option(), normalize_option()},
           .checks = {{"heat",
                       with({{"weights", uneven}, {"steps", "11"}}),
                       {layout(f32, 1), layout(u8, 1), layout(u16, 1)}},
                      {"volume",
                       with({{"weights", seeded::random_kernel({3, 3, 3})}, {"steps", "5"}}),
                       {volume_layout(f32)}},
                      {"row",
                       with({{"weights", seeded::random_kernel({5, 1})}, {"steps", "4"}}),
                       {layout(f64, 1)}}},
           .trials = {{.name = "heat",
                       .settings = with({{"weights", heat}, {"steps", "18"}}),
                       .layouts = {layout(f32, 1)},
                       .rarity = 1}}},
          plan_stencil,
          check_sum};
}

}  // namespace clfilter::detail
