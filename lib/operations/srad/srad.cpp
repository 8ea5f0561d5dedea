// The descriptor of speckle-reducing anisotropic diffusion (Yu and Acton 2002).

#include "operations/common/declaring.hpp"
#include "operations/srad/filters.hpp"

namespace clfilter::detail {
namespace {

void check_srad(const Settings& settings) {
  if (settings.contains("q0") && settings.contains("roi"))
    throw InvalidArgument(Message() << Mention{"q0"} << " stands in for measuring a region; give it or "
                                    << Mention{"roi"} << ", not both");
  if (!settings.contains("q0") && setting<double>(settings, "decay") != 0)
    throw InvalidArgument(Message("the decay applies to q0; give ") << Mention{"q0"} << " too");
}

void plan_srad(GraphBuilder& builder, const Settings& settings) {
  const Setting* roi = settings.contains("roi") ? &settings.at("roi") : nullptr;
  const Rect* region = std::get_if<Rect>(roi);
  plan_diffusion(
      builder, setting<std::int64_t>(settings, "iterations"),
      {setting<double>(settings, "lambda"), region != nullptr ? std::optional(*region) : std::nullopt,
       optional_setting<double>(settings, "q0"), setting<double>(settings, "decay"),
       parse_domain(setting<std::string>(settings, "domain")), roi != nullptr && region == nullptr});
}

Settings with_a_region(const Operand& like_the_input) {
  const Shape& shape = like_the_input.shape();
  return {{"iterations", "3"},
          {"roi", Rect{shape.width / 3, shape.height / 4, (shape.width + 1) / 2, (shape.height + 1) / 2}}};
}

}  // namespace

Descriptor describe_srad() {
  using enum SampleType;
  return {
      {.name = "srad",
       .option = "--srad",
       .summary =
           "Remove speckle and keep sharp edges, by N iterations of speckle-reducing anisotropic diffusion",
       .effect = {Levels::keeps},
       .argument = Parameter{"iterations", Kind::count, "N", "The number of iterations"},
       .options = {{"lambda",
                    Kind::number,
                    "L",
                    "SRAD's time step",
                    "0.5",
                    {.lowest = 0, .highest = 1, .excludes_lowest = true}},
                   {"roi",
                    Kind::region,
                    "X,Y,W,H",
                    "Where SRAD measures speckle, by default everywhere. In a volume it is X,Y,Z,W,H,D. With "
                    "auto, SRAD finds flat areas by itself",
                    "",
                    {},
                    {"auto"}},
                   {"q0",
                    Kind::number,
                    "Q",
                    "SRAD's speckle scale, in place of measuring it",
                    "",
                    {.lowest = 0, .excludes_lowest = true}},
                   {"decay", Kind::number, "R", "Iteration t uses q0 exp(-R t)", "0", {.lowest = 0}},
                   {"domain",
                    Kind::choice,
                    "D",
                    "What SRAD diffuses; auto is exp for integers and linear for floats",
                    "auto",
                    {},
                    {"auto", "exp", "linear"}}},
       .checks = {{"region", with_a_region, {layout(f32, 1), layout(u8, 1), layout(u16, 1), layout(f64, 3)}},
                  {"volume", with_a_region, {volume_layout(f32, 1, 2)}},
                  with_missing({"missing", with_a_region, {layout(f32, 1)}}),
                  {"auto", with({{"iterations", "2"}, {"roi", "auto"}}), {layout(f32, 1)}},
                  {"q0",
                   with({{"iterations", "2"}, {"lambda", 1.0}, {"q0", 0.5}, {"domain", "exp"}}),
                   {layout(f32, 1)}}},
       .trials = {{.name = "4",
                   .settings = with({{"iterations", "4"}}),
                   .layouts = {layout(f32, 1)},
                   .rarity = 1}}},
      plan_srad,
      check_srad};
}

}  // namespace clfilter::detail
