// Erosion and dilation under an element that is not flat.

#include "methods/common/window.hpp"
#include "methods/tables.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/windows.hpp"

namespace clfilter::detail {
namespace {

class HeightsFilter final : public Filter {
 public:
  HeightsFilter(const char* name, const Fold& fold, Anchor anchor)
      : Filter({.name = name, .halo = fold.around.halo(anchor)}), fold_(fold) {}

  void run(const FilterCall& call) const override {
    if (!is_all_rim(fold_.around, call.in().shape)) emit_heights(call.lowering, {fold_, call.in(), call.out});
    keep_rim(call.lowering, fold_.real, fold_.around, call.in(), call.out);
  }

 private:
  Fold fold_;
};

Footprint pixels_in(const Settings& settings, const Shape& shape, Window size) {
  const auto given = optional_setting<Footprint>(settings, "window");
  Footprint pixels = given ? given->for_image(shape) : Footprint(Window{size.width, size.height, size.depth});
  if (pixels.size() != size)
    throw InvalidArgument(
        Message() << Mention{"window"}
                  << cat(" is ", size_as_text(pixels.size()), ", but the heights are ", size_as_text(size)));
  return pixels;
}

/// What is added to each sample, with NaN where a pixel takes no part.
std::vector<double> summands(const Kernel& heights, const Footprint& pixels, double sign, SampleType real) {
  const Window size = heights.size();
  std::vector<double> values(static_cast<std::size_t>(size.width) * size.height * size.depth, NAN);
  for (const Footprint::Chord& chord : pixels.chords()) {
    for (int x = chord.x; x < chord.x + chord.length; ++x) {
      const double height = sign * (heights.at(x, chord.y, chord.z) * heights.scale() + heights.offset());
      require_finite(height, "a height", real);
      // Without -0 no sum is -0, of which devices' minima differ.
      values[(static_cast<std::size_t>(chord.z) * size.height + chord.y) * size.width + x] =
          (real == SampleType::f64 ? height : static_cast<float>(height)) + 0.0;
    }
  }
  return values;
}

template <Fold::Kind kind>
void plan_heights(GraphBuilder& builder, const Settings& settings) {
  constexpr bool erodes = kind == Fold::Kind::minimum;
  if (heeds_alpha(builder, alpha_in(settings)))
    throw InvalidArgument(
        Message("heights do not go with an alpha channel; to filter it like the others, give ")
        << Mention{"alpha", "separate"});
  const Kernel heights = kernel_for(settings, "heights", builder.shape());
  builder.require_room_for(heights.size());
  const auto& given = setting<Border>(settings, "border");
  const Border border = builder.admit(given.mode() == Border::ignore ? Border::constant(NAN) : given);
  const SampleType real = builder.real();
  const Fold fold{.kind = kind,
                  .order = Fold::Order::chained,
                  .around = Neighbourhood::of(heights.size(), heights.anchor(), border),
                  .real = real,
                  .weights = summands(heights, pixels_in(settings, builder.shape(), heights.size()),
                                      erodes ? -1 : 1, real)};
  const ImageNumber before = builder.current();
  builder.add(
      std::make_shared<HeightsFilter>(erodes ? "erode-heights" : "dilate-heights", fold, heights.anchor()),
      builder.result_type(real));
  keep_missing(builder, before, heights.anchor());
}

Descriptor describe_heights(const char* name, const char* summary, decltype(Descriptor::plan) plan,
                            std::vector<Example> checks) {
  return {{.name = name,
           .option = option_for(name),
           .summary = summary,
           .effect = {Levels::keeps},
           .argument = Parameter{"heights", Kind::weights, "K",
                                 "A kernel, whose weights are the heights, in the samples' units"},
           .options = {window_option(), border_option("ignore"), anchor_option(), alpha_option()},
           .checks = std::move(checks)},
          plan,
          [](const Settings& settings) { kernel_for(settings, "heights", {.has_z = true}); }};
}

}  // namespace

Descriptor describe_erode_heights() {
  using enum SampleType;
  return describe_heights("erode_heights",
                          "Erode by an element that is not flat: subtract its heights, and take the minimum",
                          plan_heights<Fold::Kind::minimum>,
                          {{"holes",
                            with({{"heights", seeded::random_kernel({3, 2})}, {"window", "[1 0 1; 1 1 0]"}}),
                            {layout(f32, 1), layout(u8, 3)}}});
}

Descriptor describe_dilate_heights() {
  return describe_heights(
      "dilate_heights", "Dilate by an element that is not flat: add its heights, and take the maximum",
      plan_heights<Fold::Kind::maximum>,
      {{"volume", with({{"heights", seeded::random_kernel({4, 3, 2})}}), {volume_layout(SampleType::f64)}}});
}

}  // namespace clfilter::detail
