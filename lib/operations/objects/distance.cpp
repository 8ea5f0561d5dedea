// The steps that are built on the nearest site to each pixel.

#include "methods/objects/objects.hpp"
#include "operations/objects/planning.hpp"

namespace clfilter::detail {
namespace {

using Wanted = DistanceSearch::Wanted;

class Searching final : public ChannelFilter {
 public:
  /// Without a halo it needs whole frames.
  Searching(const char* name, const GraphBuilder& builder, const DistanceSearch& search,
            const std::optional<Halo>& halo)
      : ChannelFilter(
            {.name = name,
             .halo = halo.value_or(Halo{}),
             .scratch = planes_for(builder, 2 * search.cost_size + (search.has_names() ? 16 : 8) + 2),
             .fixed_bytes = 2048,
             .needs_whole_frames = !halo,
             .follows_data = true},
            builder, {{builder.current(), yes_of(builder, builder.meaning)}}),
        search_(search) {}

 private:
  void run_channel(const FilterCall& call, std::span<const Channel> channels, int) const override {
    emit_search(call.lowering, search_, channels);
  }

  DistanceSearch search_;
};

/// Those of a pixel, in the unit of distances.
PerAxis<double> sizes_of_pixel(const GraphBuilder& builder) {
  if (!builder.measures_in_units) return {1, 1, 1};
  const Spacing spacing = builder.spacing();
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    if (spacing.sizes[axis] == 0 && Region::whole(builder.shape()).axes[axis].size > 1)
      throw InvalidArgument(Message(cat("distances need the size of a pixel along ", "XYZ"[axis],
                                        ", which is not known; give it, as in "))
                            << Mention{"spacing", axis == 2 ? "0.1x0.1x0.4um" : "0.1um"});
  }
  return {spacing.sizes[0], spacing.sizes[1], spacing.sizes[2]};
}

template <Wanted wanted>
void plan_to_background(GraphBuilder& builder, const Settings& settings) {
  using enum DistanceSearch::Metric;
  drop_alpha(builder, 0);
  const Shape shape = builder.shape();
  if (wanted == Wanted::nearest_pixels && pixels_of(shape) / shape.frames > INT32_MAX)
    throw InvalidArgument("nearest numbers the pixels of a frame in 31 bits, and this one has more");
  const auto& metric = setting<std::string>(settings, "metric");
  const DistanceSearch search(wanted,
                              metric == "taxicab"      ? taxicab
                              : metric == "chessboard" ? chessboard
                                                       : euclidean,
                              shape, sizes_of_pixel(builder));
  const SampleType of_distances =
      builder.result_type(builder.real()) == SampleType::f32 ? SampleType::f32 : builder.real();
  keeping_missing(builder, [&] {
    add_node(builder,
             std::make_shared<Searching>(search.has_names() ? "nearest" : "distance", builder, search,
                                         std::nullopt),
             search.has_names() ? SampleType::i32 : of_distances);
  });
}

void plan_expand_labels(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, 0);
  const PerAxis<double> reaches =
      along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "distance"));
  PerAxis<double> sizes = builder.step_has_units() ? PerAxis<double>{1, 1, 1} : sizes_of_pixel(builder);
  // An axis with a shorter reach has longer steps.
  const double reach = std::ranges::max(reaches);
  for (std::size_t axis = 0; axis < filtered_axes; ++axis)
    sizes[axis] = reaches[axis] > 0 ? sizes[axis] * (reach / reaches[axis]) : 0;
  DistanceSearch search(Wanted::nearest_labels, DistanceSearch::Metric::euclidean, builder.shape(), sizes,
                        reach);
  search.highest_label = static_cast<std::uint64_t>(full_scale(label_type(builder)));
  const Halo halo{Halo::Edge::bounded, {search.steps_along(0), search.steps_along(1), search.steps_along(2)}};
  keeping_missing(builder, [&] {
    add_node(builder, std::make_shared<Searching>("expand labels", builder, search, halo),
             label_type(builder));
  });
}

Parameter metric_option() {
  return {"metric",
          Kind::choice,
          "METRIC",
          "How a distance is measured",
          "euclidean",
          {},
          {"euclidean", "taxicab", "chessboard"}};
}

}  // namespace

Descriptor describe_distance() {
  using enum SampleType;
  return on_objects({{.name = "distance",
                      .option = "--distance",
                      .summary = "Measure the exact distance from each pixel to the nearest one that is 0",
                      .effect = {.levels = Levels::replaces, .type = f32},
                      .options = {metric_option()},
                      .checks = {{"euclidean", with({}), {layout(u8, 2), volume_layout(u8, 1, 2)}}}},
                     plan_to_background<Wanted::distances>});
}

Descriptor describe_nearest() {
  using enum SampleType;
  return on_objects(
      {{.name = "nearest",
        .option = "--nearest",
        .summary = "Find the nearest pixel that is 0, and give its index, counted row by row",
        .formula = "(z * height + y) * width + x, of the first among equals, or -1 if there is none",
        .effect = {.levels = Levels::replaces, .type = i32},
        .options = {metric_option()},
        .checks = {{"euclidean", with({}), {volume_layout(u8)}},
                   {"chessboard", with({{"metric", "chessboard"}}), {layout(u8, 1)}}}},
       plan_to_background<Wanted::nearest_pixels>});
}

Descriptor describe_expand_labels() {
  using enum SampleType;
  return on_objects(
      {{.name = "expand_labels",
        .option = "--expand-labels",
        .summary = "Grow each label into the background; of two that are equally near, the smaller wins",
        .effect = {.levels = Levels::labels, .type = i32},
        .argument = Parameter{"distance", Kind::sigma, "D",
                              "How far a label grows, or how far along each axis, as in 3 or 2um"},
        .checks = {{"plain", with({{"distance", 2.5}}), {layout(boolean, 1), layout(u8, 1)}}}},
       plan_expand_labels});
}

}  // namespace clfilter::detail
