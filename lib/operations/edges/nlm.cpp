// Non-local means (Buades et al. 2005).

#include <numbers>

#include "methods/common/window.hpp"
#include "methods/edges/patches.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"

namespace clfilter::detail {
namespace {

class NonLocalMeans final : public Filter {
 public:
  explicit NonLocalMeans(const PatchMeans& means)
      : Filter({.name = "nlm",
                .halo = means.around().halo(means.centre()),
                .scratch = 5,
                .fixed_bytes = size_of(means.real) * means.channels * (means.window().width + 48) *
                               (means.window().height + 16) * means.window().depth}),
        means_(means) {}

  void run(const FilterCall& call) const override {
    if (!is_all_rim(means_.around(), call.in().shape))
      emit_patch_means(call.lowering, means_, call.in(), call.out);
    keep_rim(call.lowering, means_.real, means_.around(), call.in(), call.out);
  }

 private:
  PatchMeans means_;
};

Window window_in(const GraphBuilder& builder, const Settings& settings, const char* name, int longest) {
  const Footprint footprint = setting<Footprint>(settings, name).for_image(builder.shape());
  const Window size = footprint.size();
  builder.require_room_for(size);
  if (!footprint.is_rectangle() || longest_side(size) > longest || area_of(size) % 2 == 0)
    throw InvalidArgument(Message() << Mention{name}
                                    << cat(" is a rectangle with odd sides of up to ", longest,
                                           ", unlike this one of ", size_as_text(size)));
  return {size.width, size.height, size.depth};
}

void plan_nlm(GraphBuilder& builder, const Settings& settings) {
  const Shape shape = builder.shape();
  constexpr int most_channels = 16;
  if (shape.channels > most_channels)
    throw InvalidArgument(cat("nlm compares up to ", most_channels, " channels, not ", shape.channels));
  const auto& given = setting<Border>(settings, "border");
  const bool hides = heeds_alpha(builder, alpha_in(settings));
  const ImageNumber before = builder.current();
  const bool has_gaps =
      hides || given.mode() == Border::ignore || (builder.missing && !is_integer(shape.type));
  if (hides) hide_colours(builder, NAN);
  const Border border = builder.admit(given);
  const Window patch = window_in(builder, settings, "patch", 15);
  const int colours = shape.channels - (hides ? 1 : 0);
  const double strength = setting<double>(settings, "strength");
  const double gain = std::numbers::log2e / (strength * strength) /
                      (has_gaps ? 1 : static_cast<double>(area_of(patch) * colours));
  const PatchMeans means{patch,
                         window_in(builder, settings, "search", 101),
                         border,
                         builder.real(),
                         require_finite(gain, "1 / H^2", builder.real()),
                         shape.channels,
                         colours,
                         has_gaps,
                         builder.fills_missing()};
  const SampleType type = builder.result_type(builder.real());
  builder.add(std::make_shared<NonLocalMeans>(means), hides ? builder.real() : type);
  if (hides) restore_hidden(builder, before, means.centre(), type);
}

}  // namespace

Descriptor describe_nlm() {
  using enum SampleType;
  const auto small = with({{"strength", 90.0}, {"patch", "3"}, {"search", "5x3"}});
  return {
      {.name = "nlm",
       .option = "--nlm",
       .summary = "Remove noise and keep texture, by averaging pixels whose surroundings look alike "
                  "(non-local means)",
       .formula =
           "the mean under the weights exp(-d / H^2), where d is the mean squared difference of two patches",
       .effect = {Levels::keeps},
       .argument = Parameter{"strength",
                             Kind::number,
                             "H",
                             "About the deviation of the noise, in the samples' units",
                             "",
                             {.lowest = 0, .excludes_lowest = true}},
       .options = {{"patch", Kind::footprint, "N", "The size of the patches that nlm compares", "7"},
                   {"search", Kind::footprint, "N", "The size of the window in which nlm looks for patches",
                    "21"},
                   border_option(),
                   alpha_option()},
       .checks = {{"small", small, {layout(u8, 1), layout(u8, 4, true), volume_layout(f32)}}},
       .mixes_channels = true},
      plan_nlm};
}

}  // namespace clfilter::detail
