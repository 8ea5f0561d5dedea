// The median and other percentiles.

#include "methods/common/window.hpp"
#include "methods/tables.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/common/one_line.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/windows.hpp"

namespace clfilter::detail {
namespace {

Rank rank_under(const Footprint& given, const Border& border, std::int64_t rank,
                std::optional<double> percent_of_present) {
  const Footprint footprint = is_best_with_z_down(given.size()) ? given.with_z_down() : given;
  return {footprint, Neighbourhood::of(footprint.size(), footprint.anchor(), border), rank,
          percent_of_present};
}

/// A selection network takes no scratch memory. Every device has room for one under such a footprint.
bool always_takes_network(const Footprint& footprint) {
  constexpr std::int64_t most_pixels = 64, most_area = 400;
  return footprint.count() > 2 && footprint.count() <= most_pixels && area_of(footprint.size()) <= most_area;
}

class RankFilter final : public Filter {
 public:
  /// `rank` is under the footprint, or under that with Z turned down.
  RankFilter(const char* name, const Footprint& footprint, const Rank& rank)
      : Filter({.name = name,
                .halo = Neighbourhood::of(footprint.size(), footprint.anchor(), rank.around.border)
                            .halo(footprint.anchor()),
                .scratch = always_takes_network(footprint) ? 0U : 3U,
                .fixed_bytes = always_takes_network(footprint) ? 0 : least_scratch_bytes(rank)}),
        has_z_down_(is_best_with_z_down(footprint.size())),
        rank_(rank) {}

  void run(const FilterCall& call) const override {
    const Plane in = has_z_down_ ? call.in().with_z_down() : call.in();
    const Plane out = has_z_down_ ? call.out.with_z_down() : call.out;
    if (!is_all_rim(rank_.around, in.shape)) emit_rank(call.lowering, {rank_, in, out});
    keep_rim(call.lowering, call.lowering.carrier_of(in.shape.type), rank_.around, in, out);
  }

 private:
  bool has_z_down_;
  Rank rank_;
};

/// Takes all channels alike.
void add_rank(GraphBuilder& builder, const char* name, const Footprint& footprint, Border border,
              double percent) {
  const bool skips_nan = builder.may_have_missing() || border.mode() == Border::ignore;
  const ImageNumber given = builder.current();
  border = builder.admit(border);
  const ImageNumber before = builder.current();
  const Shape in = builder.shape();
  const std::int64_t count = footprint.count();
  const std::optional<Footprint> on_line =
      (skips_nan ? footprint_for_line : rank_for_line)(footprint, border, in);
  const Footprint& pixels = on_line ? *on_line : footprint;
  const Rank rank = rank_under(pixels, border, rank_of_percent(percent, count) / (count / pixels.count()),
                               skips_nan ? std::optional(percent) : std::nullopt);
  const auto filter = std::make_shared<RankFilter>(name, pixels, rank);
  builder.add(on_line ? along_line(filter, in) : filter, in.type);
  builder.set_gradient_rule(rule_for_rank({}, footprint, border));
  // Under `ignore`, NaN counts as missing even where nothing else does.
  if (skips_nan && !builder.fills_missing() && !is_integer(builder.shape_of(given).type))
    add_expression(builder, name, choose(is_nan(second_sample()), not_a_number(), first_sample()),
                   part_under(builder, before, footprint.anchor()), builder.real());
}

void add_rank_filter(GraphBuilder& builder, const char* name, const Settings& settings, double percent) {
  const Footprint footprint = footprint_for(builder, settings);
  require_dense(footprint.size());
  const auto& border = setting<Border>(settings, "border");
  const Alpha alpha = alpha_in(settings);
  if (!heeds_alpha(builder, alpha)) return add_rank(builder, name, footprint, border, percent);

  // Hidden pixels count as the centre. That gives the centre itself, held between the ranks that there would
  // be if they were the lowest and the highest of all samples. A hidden centre counts as the lowest.
  const ImageNumber before = builder.current();
  const SampleType type = builder.shape().type;
  const ImageNumber centres = with_hidden_as(builder, before, is_integer(type) ? lowest_of(type) : -INFINITY);
  const ImageNumber lowest =
      beside(builder, centres, [&] { add_rank(builder, name, footprint, border, percent); });
  hide_colours(builder, is_integer(type) ? full_scale(type) : INFINITY);
  add_rank(builder, name, footprint, border, percent);
  const SampleType ranked = builder.shape().type;
  // NaN ranks above every number.
  const Expression x = first_sample();
  const Expression y = second_sample();
  add_expression(builder, name, choose(either(is_less(y, x), is_nan(x)), y, x),
                 part_under(builder, centres, footprint.anchor()), ranked);
  add_expression(builder, name, choose(is_less(y, x), x, y), lowest, ranked);
  end_rank_with_alpha(builder, alpha, before, footprint.anchor());
}

void check_rank_filter(const Settings& settings) { require_dense(footprint_in(settings).size()); }

}  // namespace

Descriptor describe_median() {
  using enum SampleType;

  return {
      {.name = "median",
       .option = "--median",
       .summary = "Remove hot pixels and keep edges, by the median of each window",
       .effect = {Levels::picks},
       .argument = footprint_argument(),
       .options = {border_option(), anchor_option(), alpha_option()},
       .checks = {{"3x3", with({{"size", "3"}}), rgb_first()},
                  {"large", with({{"size", "10x7"}}), {layout(u8, 1), layout(f32, 1)}},
                  {"bytes", with({{"size", "21x12"}}), {layout(u8, 3)}},
                  {"tall", with({{"size", "2x35"}}), {layout(u16, 2), layout(f64, 1)}},
                  {"flat", with({{"size", "33x2"}}), {layout(u16, 1)}},
                  {"disk", with({{"size", "disk:20"}}), {layout(u16, 1)}},
                  {"column", with({{"size", "disk:4"}}), {column_layout(i8, 1), column_layout(f32, 2)}},
                  {"hidden", with({{"size", "3"}}), {layout(u8, 3, true)}},
                  {"types", with({{"size", "3x2"}}), scientific_types()},
                  {"volume", with({{"size", "3"}}), {volume_layout(i16)}},
                  {"volume-large", with({{"size", "3x29x3"}}), {volume_layout(i32)}},
                  with_missing({"missing", with({{"size", "3x2"}}), {layout(i16, 1)}}),
                  with_missing({"large-missing", with({{"size", "diamond:11"}}), {layout(f32, 1)}})},
       .trials = {{.name = "3", .settings = with({{"size", "3"}}), .layouts = {layout(u8, 1)}, .rarity = 1},
                  {.name = "5", .settings = with({{"size", "5"}}), .layouts = {layout(u8, 1)}, .rarity = 1}}},
      [](GraphBuilder& builder, const Settings& settings) {
        add_rank_filter(builder, "median", settings, 50);
      },
      check_rank_filter};
}

Descriptor describe_percentile() {
  using enum SampleType;
  return {
      {.name = "percentile",
       .option = "--percentile",
       .summary = "Estimate a background or remove outliers, by a percentile of each window",
       .formula = "Of the n values in order, the one at index min(n - 1, floor(n * percent / 100))",
       .effect = {Levels::picks},
       .argument = footprint_argument(),
       .options = {{"percent", Kind::number, "P", "Which percentile", "50", {.lowest = 0, .highest = 100}},
                   border_option(),
                   anchor_option(),
                   alpha_option()},
       .checks = {{"cross", with({{"size", "cross:2"}, {"percent", 80.0}}), {layout(u8, 3)}},
                  {"diamond", with({{"size", "diamond:7"}, {"percent", 10.0}}), {layout(f32, 1)}}}},
      [](GraphBuilder& builder, const Settings& settings) {
        add_rank_filter(builder, "percentile", settings, setting<double>(settings, "percent"));
      },
      check_rank_filter};
}

}  // namespace clfilter::detail
