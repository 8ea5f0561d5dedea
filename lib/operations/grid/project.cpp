// A flat image of a volume: a minimum, a maximum or a sum whose window is all slices.

#include "methods/common/pointwise.hpp"
#include "operations/common/declaring.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/registry.hpp"

namespace clfilter::detail {
namespace {

/// Takes a volume of one slice for a flat image. Each row of that needs all slices, so the volume cannot pass
/// by.
class DropZ final : public Filter {
 public:
  DropZ(SampleType real, std::size_t slices)
      : Filter({.name = "project", .reads_out_of_order = true}), real_(real), slices_(slices) {}

  /// The window's anchor lies half a slice beyond the middle of an even number of slices.
  PixelMap source_of_pixels(std::int64_t) const override {
    return PixelMap::shifting({0, 0, slices_ % 2 == 0 ? -0.5 : 0});
  }

  Shape whole_shape(std::span<const Shape> inputs, std::int64_t) const override {
    Shape flat = inputs[0];
    flat.has_z = false;
    return flat;
  }

  void run(const FilterCall& call) const override {
    if (call.in().shape.type == call.out.shape.type) return copy_plane(call.lowering, call.in(), call.out);
    convert(call.lowering, real_, call.in(), call.out);
  }

 private:
  SampleType real_;
  std::size_t slices_;
};

void plan_project(GraphBuilder& builder, const Settings& settings) {
  const Shape in = builder.shape();
  if (!in.is_volume())
    throw InvalidArgument(Message(cat("project needs a volume, but the image is flat: ", to_string(in),
                                      "; name its Z axis, as in "))
                          << Mention{"axes", "ZYX"});
  if (in.depth > most_side)
    throw InvalidArgument(cat("project takes at most ", most_side, " slices, not ", in.depth));
  const auto& how = setting<std::string>(settings, "how");
  const SampleType out = builder.output_type();
  if (how == "sum" && builder.is_last_step() && is_integer(out) &&
      full_scale(out) / builder.output_gain() <= full_scale(builder.pipeline_input().type))
    throw InvalidArgument(
        Message(cat("a sum of ", in.depth, " slices would be clipped in ", to_string(out),
                    builder.output_gain() > 1 ? ", to whose range the samples are scaled" : "", "; give "))
        << Mention{"type", "f32"} << ", or take the mean");
  const Window all_slices(1, 1, static_cast<int>(in.depth));
  Settings window{{"border", Border::valid}, {"alpha", settings.at("alpha")}};
  // A result is missing only where all slices are.
  const bool filled = builder.missing && std::exchange(builder.missing->fill, true);
  builder.add_early([&] {
    if (how == "max" || how == "min") {
      window.emplace("size", all_slices);
      return plan_as(builder, how == "max" ? "dilate" : "erode", window);
    }
    builder.compute_new_samples({"project", "max"});
    window.emplace("weights", how == "sum" ? Kernel::ones(all_slices) : Kernel::box(all_slices));
    plan_as(builder, "correlate", window);
  });
  if (builder.missing) builder.missing->fill = filled;
  builder.add(std::make_shared<DropZ>(builder.real(), in.depth), builder.result_type(builder.shape().type));
  builder.set_gradient_rule(rule_for_part({}));
}

}  // namespace

Descriptor describe_project() {
  using enum SampleType;
  return {{.name = "project",
           .option = "--project",
           .summary = "Make a flat image of a volume, by combining its slices",
           .effect = {Levels::picks, Effect::Grid::moves},
           .argument = Parameter{"how",
                                 Kind::choice,
                                 "HOW",
                                 "What to take of the slices",
                                 "",
                                 {},
                                 {"max", "min", "mean", "sum"}},
           .options = {alpha_option()},
           .checks = {{"max", with({{"how", "max"}}), {volume_layout(u16, 2, 2)}},
                      with_missing({"mean", with({{"how", "mean"}}), {volume_layout(f32)}})}},
          plan_project};
}

}  // namespace clfilter::detail
