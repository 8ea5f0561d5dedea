#include "operations/median/one_row.hpp"

#include <numeric>

namespace clfilter::detail {
namespace {

/// As in cl/median/one_row.cl.
struct RowRanking {
  std::int32_t width, anchor, rank, constants;
};
static_assert(sizeof(RowRanking) == 16);

constexpr int row_tile = 1024;
constexpr int most_row_halo = 2048;

}  // namespace

std::vector<std::int32_t> OneRowRank::counts() const {
  std::vector<std::int32_t> counts(around_.window.width);
  for (const Footprint::Chord& chord : footprint_.chords()) {
    if (around_.border.mode() == Border::zero && chord.y != around_.anchor.y) continue;
    for (int x = chord.x; x < chord.x + chord.length; ++x) ++counts[x];
  }
  return counts;
}

bool OneRowRank::try_run(Session& session, const Plane& in, const Plane& out) const {
  const Window window = around_.window;
  const SampleType real = session.carrier_of(in.shape.type);
  const int trials = std::min(window.width + 1, static_cast<int>(8 * size_of(real)));
  if (!is_long_row(in.shape) || window.height == 1 || window.depth > 1 ||
      std::int64_t{window.width - 1} * in.shape.channels > most_row_halo ||
      (row_tile + most_row_halo) * size_of(real) > session.local_memory() ||
      8.0 * trials * (window.width + 1) > session.traits().most_loop_rounds)
    return false;
  const auto source_for = [&](const Schedule& schedule) {
    Constants constants = sample_constants(in, out).set("DESCENDING", false);
    constants.set("TILE", row_tile).set("CAPACITY", row_tile + most_row_halo);
    return ScheduledSource{
        schedule,
        {"rank_one_row", {"common/border.cl", "common/keys.cl", "median/one_row.cl"}, std::move(constants)}};
  };
  const ScheduledProgram program =
      session.choose({.name = cat("median-one-row-", layout_name(in.shape, out.shape.type)),
                      .real = real,
                      .on_cpus = {one_per_tile},
                      .on_large_gpus = {},
                      .anywhere = {group_per_tile},
                      .source_for = source_for,
                      .is_tunable = false});
  std::vector<std::int32_t> each = counts();
  const RowRanking row{window.width, around_.anchor.x, static_cast<std::int32_t>(rank_),
                       static_cast<std::int32_t>(footprint_.count() - std::reduce(each.begin(), each.end()))};
  const auto table = session.table(tables_, {TableTag::weights}, [&] { return each; });
  const Grid grid{divide_up(out.shape.row_samples(), row_tile), 1,
                  4.0 * trials * window.width * static_cast<double>(out.shape.row_samples())};
  session.launch(
      program, grid.through(out.shape),
      bordered_input(real, in, around_.border).plane(out).value_of("RowRanking", row).buffer(table));
  return true;
}

}  // namespace clfilter::detail
