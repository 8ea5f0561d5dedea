// The median and other percentiles: by a selection network for a few pixels, and by sliding windows for more.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/common/one_line.hpp"
#include "operations/median/histogram.hpp"
#include "operations/median/one_row.hpp"
#include "operations/median/sliding.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/rank/selection.hpp"
#include "values/arithmetic.hpp"

#include "operations/program/built_in.hpp"

namespace clfilter::detail {
namespace {

/// What a rank filter is to find, as its programs see it.
struct Ranking {
  Ranking(const Footprint& given, const Border& border, std::int64_t wanted)
      : has_z_down(is_best_with_z_down(given.size())),
        footprint(has_z_down ? given.with_z_down() : given),
        around(Neighbourhood::of(footprint.size(), footprint.anchor(), border)),
        rank(wanted) {}

  bool has_z_down;
  Footprint footprint;
  Neighbourhood around;
  std::int64_t rank;
};

class RankFilter final : public Filter {
 public:
  RankFilter(const char* name, const Halo& halo, const Ranking& ranking, const SlidingRank& sliding)
      : Filter({.name = name,
                .halo = halo,
                .scratch = ranking.footprint.count() <= 64 ? 0U : 3U,
                .fixed_bytes = ranking.footprint.count() <= 64 ? 0 : sliding.least_bytes()}),
        ranking_(ranking),
        sliding_(sliding),
        one_row_(ranking.footprint, ranking.around, ranking.rank) {
    if (Selection::may_take(ranking.footprint))
      selection_.emplace(ranking.footprint, ranking.around, ranking.rank, false);
  }

  void run(const FilterCall& call) const override {
    Session& session = call.session;
    const Plane in = ranking_.has_z_down ? call.in().with_z_down() : call.in();
    const Plane out = ranking_.has_z_down ? call.out.with_z_down() : call.out;
    if (session.on_reference()) {
      run_on_reference(session, host_view(in), host_view(out));
    } else if (!is_all_rim(ranking_.around, in.shape)) {
      run_on_device(session, in, out);
    }
    keep_rim(session, session.carrier_of(in.shape.type), ranking_.around, in, out);
  }

 private:
  void run_on_device(Session& session, const Plane& in, const Plane& out) const {
    // On one row, a CPU's network still wins for a few bytes.
    const bool is_network_first =
        session.uses_vectors() && ranking_.footprint.count() * size_of(in.shape.type) <= 80;
    if (!is_network_first && one_row_.try_run(session, in, out)) return;
    if (selection_ && selection_->try_run(session, in, out)) return;
    if (try_histogram(session, ranking_.footprint, ranking_.around, ranking_.rank, in, out)) return;
    sliding_.run(session, in, out);
  }

  void run_on_reference(Session& session, ConstView in, View out) const {
    visit_real(real_for(in.shape().type), [&]<class Real>(Real) {
      std::vector<IntegerOf<Real>> keys(ranking_.footprint.count());
      reduce_windows<Real>(session, ranking_.footprint, ranking_.around, in, out,
                           [&](const std::vector<Real>& seen) {
                             std::ranges::transform(seen, keys.begin(), to_key<Real>);
                             std::ranges::nth_element(keys, keys.begin() + ranking_.rank);
                             return from_key<Real>(keys[ranking_.rank]);
                           });
    });
  }

  Ranking ranking_;
  SlidingRank sliding_;
  OneRowRank one_row_;
  std::optional<Selection> selection_;
};

/// Takes all channels alike.
void add_rank(GraphBuilder& builder, const char* name, const Footprint& footprint, Border border,
              double percent) {
  if ((builder.missing && !is_integer(builder.shape().type)) || border.mode() == Border::ignore)
    return add_window_program(builder,
                              {name,
                               percentile_of_present_function,
                               footprint,
                               border,
                               {percent, 0},
                               false,
                               !builder.missing || !builder.missing->fill},
                              builder.real());
  const std::int64_t count = footprint.count();
  const auto rank =
      std::min(count - 1, static_cast<std::int64_t>(static_cast<double>(count) * percent / 100));
  border = builder.admit(border);
  const Shape in = builder.shape();
  const std::optional<Footprint> on_line = rank_for_line(footprint, border, in);
  const Footprint& pixels = on_line ? *on_line : footprint;
  const Ranking ranking(pixels, border, rank / (count / pixels.count()));
  const auto filter = std::make_shared<RankFilter>(
      name, Neighbourhood::of(pixels.size(), pixels.anchor(), border).halo(pixels.anchor()), ranking,
      SlidingRank(ranking.footprint, ranking.around, ranking.rank));
  builder.add(on_line ? along_line(filter, in) : filter, in.type);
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
  add_formulas(builder, name, {{.kind = Formula::Kind::at_most, .reads_second = true}},
               part_under(builder, centres, footprint.anchor()), ranked);
  add_formulas(builder, name, {{.kind = Formula::Kind::at_least, .reads_second = true}}, lowest, ranked);
  end_rank_with_alpha(builder, alpha, before, footprint.anchor());
}

void check_rank_filter(const Settings& settings) { require_dense(footprint_in(settings).size()); }

}  // namespace

Descriptor describe_median() {
  using enum SampleType;

  return {
      {.name = "median",
       .option = "--median",
       .summary = "The median of each window",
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
                  with_missing({"missing", with({{"size", "3x2"}}), {layout(i16, 1)}})},
       .trials = {{.name = "3", .settings = with({{"size", "3"}}), .layouts = {layout(u8, 1)}, .rarity = 1},
                  {.name = "5", .settings = with({{"size", "5"}}), .layouts = {layout(u8, 1)}, .rarity = 1}}},
      [](GraphBuilder& builder, const Settings& settings) {
        add_rank_filter(builder, "median", settings, 50);
      },
      check_rank_filter,
      Selection::schedules()};
}

Descriptor describe_percentile() {
  using enum SampleType;
  return {
      {.name = "percentile",
       .option = "--percentile",
       .summary = "A percentile of each window",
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
